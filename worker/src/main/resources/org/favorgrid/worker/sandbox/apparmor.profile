# Lets FavorGrid make the user namespaces in which tasks run, which Ubuntu denies to programs without a profile.
# It confines nothing. It holds for this one file and what that starts, and not for bwrap, unshare or java elsewhere.
# Whoever may run that file can make user namespaces, since a job runs any command.

abi <abi/4.0>,

include <tunables/global>

profile @NAME@ "@COMMAND@" flags=(unconfined) {
  userns,

  include if exists <local/@NAME@>
}
