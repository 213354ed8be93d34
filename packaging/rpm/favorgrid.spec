# The staged copy under /usr, as in the Debian package. packaging/build-rpm builds it.

# The native libraries are for x86-64 and Arm alike, and are also in the jar.
%define _binaries_in_noarch_packages_terminate_build 0
%define _build_id_links none
%define __os_install_post %{nil}
# What RHEL 8 reads, even in FIPS mode. The jar is compressed already.
%define _binary_payload w1.gzdio
%define _binary_filedigest_algorithm 8

Name: favorgrid
Version: %{favor_version}
Release: 1
Summary: Peer-to-peer grid for bags of independent tasks
License: Apache-2.0
BuildArch: noarch
AutoReqProv: no
# On RHEL 8 and 9, java-headless means an older Java.
Requires: (java-17-headless or java-21-headless or java-25-headless)
Requires: bash >= 4.4, bubblewrap, coreutils, findutils, grep, util-linux
Recommends: passt
Suggests: bash-completion

%description
FavorGrid runs lines of bash on one machine, on a lab's workers, and on
other labs' idle ones. A job leaves the files and output that bash would,
or fails and says why.

This package has the favor command, and services for a peer and a worker,
neither of which is enabled.

%install
mkdir -p '%{buildroot}'
cp -a '%{_sourcedir}/cli/target/stage' '%{buildroot}/usr'
install -D -m 644 -t '%{buildroot}/usr/share/licenses/favorgrid' '%{_sourcedir}/LICENSE'
rm -r '%{buildroot}/usr/share/favorgrid' '%{buildroot}/usr/share/doc/favorgrid/changelog.gz'

%post
# No service is started or restarted: a peer needs a lab first, and a worker should be drained.
if command -v systemd-sysusers >/dev/null && command -v systemd-tmpfiles >/dev/null; then
  systemd-sysusers /usr/lib/sysusers.d/favorgrid.conf
  systemd-tmpfiles --create favorgrid.conf
fi
[ ! -d /run/systemd/system ] || systemctl daemon-reload || :

# It also runs when this package is installed or upgraded, once all else is in place.
%transfiletriggerin -- /usr/lib/jvm
cat >/dev/null
/usr/lib/favorgrid/archive-classes || :

%preun
if [ "$1" = 0 ]; then
  systemctl disable --now favor-worker.service favor-peer.service >/dev/null 2>&1 || :
  rm -f /usr/lib/favorgrid/*.jsa*
fi

%postun
[ ! -d /run/systemd/system ] || systemctl daemon-reload || :

%files
%defattr(-,root,root,-)
/usr/bin/favor
/usr/lib/favorgrid
/usr/lib/systemd/system/*
/usr/lib/sysusers.d/*
/usr/lib/tmpfiles.d/*
/usr/share/bash-completion/completions/*
/usr/share/polkit-1/rules.d/60-favorgrid.rules
%doc /usr/share/doc/favorgrid
%doc /usr/share/man/man1/*
%license /usr/share/licenses/favorgrid
