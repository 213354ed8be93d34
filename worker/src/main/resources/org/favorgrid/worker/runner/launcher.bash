# shellcheck shell=bash disable=SC2317
# Lives as long as a slot serves one job, and forks a warm shell for each task.
#
# In:  NUL-ended fields. First two lists of NAME=value pairs, each ended by an empty field: those that
#      mean nothing to bash, and the others. Then for each task a line with its number, its attempt
#      and a nonce for its report, and its script.
#      Or, in place of the first task, "engine" and its script: see __favor_serve.
# Out: each task's streams, then on both of them: NUL, the token, a report, NUL.
#
# As process 1 of a namespace it can kill all that a task left. Elsewhere it gives each task a process
# group, and finds the rest by a mark in their environment when it stops.
#
# In a container image, which may have no bash, __favor_bash is set to the command that started this one.
__favor_token=$1 __favor_faults=$2/faults __favor_patient=$2/patient
umask "$3"
cd "$4" || exit
__favor_work=$PWD
set --
unset OLDPWD
exec 9>&2 2>/dev/null

__favor_fault() { printf '%s\n' "$1" >>"$__favor_faults"; }

__favor_ran() {
  case $2 in
    127) __favor_fault "command not found: $1" ;;
    126) __favor_fault "cannot execute: $1" ;;
  esac
  return "$2"
}

__favor_cd() {
  [[ $2 == 0 ]] || __favor_fault "cd failed: $1"
  return "$2"
}

# Takes the stages' names, "--", and their statuses. 141 is SIGPIPE, the normal end of `yes | head`.
__favor_pipe() {
  local stages=$((($# - 1) / 2)) stage at status
  for ((stage = 1; stage <= stages; stage++)); do
    at=$((stages + 1 + stage))
    status=${!at}
    if [[ $status == 12[67] ]]; then
      __favor_ran "${!stage}" "$status" || :
    elif [[ $stage != "$stages" && $status != 0 && $status != 141 ]]; then
      __favor_fault "exit $status from a stage of a pipeline: ${!stage}"
    fi
  done
  return "$status"
}

# Builtins and functions are not hashed. With a relative path, exec would change a script's $0.
__favor_only() {
  hash "$1" 2>&- && [[ ${BASH_CMDS[$1]-} == /* ]] && __favor_exec=(exec)
}

__favor_report() {
  builtin printf '\0%s\0' "$__favor_token" >&9
  builtin printf '\0%s%s\0' "$__favor_token" "$1"
}

# Gives what a task left running two seconds to finish, as the far end of a `>(gzip)` needs. The time
# does not count while the worker says that the task is suspended or saving.
__favor_sweep() {
  local tries process
  for ((tries = 0; tries < 100; tries++)); do
    command -p sleep 0.02
    kill -0 -- "$__favor_rest" || return 0
    if [[ -e $__favor_patient ]]; then tries=0; fi
  done
  __favor_left=stopped
  for process in /proc/[0-9]*; do
    if [[ -n $(command -p find "$process/fd" -perm -u+w -lname "${__favor_work//[][*?\\]/?}/*" -print -quit) ]]; then
      __favor_left=writing
    fi
  done
  for ((tries = 0; tries < 500; tries++)); do
    kill -KILL -- "$__favor_rest" || return 0
    command -p sleep 0.01
  done
}

__favor_stop() {
  local mark=FAVOR_SLOT_MARK=$FAVOR_SLOT_MARK tries file
  export -n FAVOR_SLOT_MARK
  kill -KILL -- "$__favor_rest"
  for ((tries = 0; tries < 3; tries++)); do
    for file in $(command -p grep -lsxzF "$mark" /proc/[0-9]*/environ); do
      [[ ${file//[^0-9]/} == "$$" ]] || kill -KILL "${file//[^0-9]/}"
    done
  done
  __favor_report stopped
  exit
}

# Starts an engine, and reports the name of the pipe that feeds it. Each request from then on is a line with
# a verb, and a field. Its report is empty for as long as the engine lives.
__favor_serve() {
  local buffering engine verb text status fault=
  unset FAVOR_TASK FAVOR_ATTEMPT
  exec 8>&1
  [[ $$ == 1 ]] || set -m
  coproc {
    trap - PIPE
    export PYTHONUNBUFFERED=1 "${__favor_variables[@]}"
    buffering=$(command -pv stdbuf)
    exec ${buffering:+"$buffering" -oL} "${__favor_bash[@]:-$(command -pv bash)}" -c "$1" bash >&8 2>&9 8>&- 9>&-
  }
  engine=$!
  set +m
  [[ $$ == 1 ]] || __favor_rest=-$engine
  exec 7>&"${COPROC[1]}"
  __favor_report "$(command -p readlink /proc/self/fd/0 <&7)"
  while read -r verb && IFS= read -r -d '' text; do
    if [[ $verb == line ]]; then
      kill -CONT -- "$__favor_rest"
      builtin printf '%s\n' "$text" >&7
    elif [[ $verb == rest ]]; then
      kill -STOP -- "$__favor_rest"
    fi
    if kill -0 "$engine"; then
      __favor_report ''
    else
      wait "$engine"
      status=$?
      IFS= read -r -n 200 fault <"$__favor_faults"
      __favor_report "ended $status $fault"
    fi
  done
}

# The start of a script for a shell that is no fork of this one.
__favor_checks() {
  builtin printf '%s; ' "__favor_faults=${__favor_faults@Q}"
  declare -f __favor_fault __favor_ran __favor_cd __favor_pipe
}

if [[ $$ == 1 ]]; then
  __favor_rest=-1
else
  trap '' PIPE
  trap __favor_stop TERM
fi

while IFS= read -r -d '' __favor_script && [[ -n $__favor_script ]]; do
  export "${__favor_script?}"
done
# The job's variables are set in each fork, so that none can steer this shell.
__favor_variables=()
while IFS= read -r -d '' __favor_script && [[ -n $__favor_script ]]; do
  __favor_variables+=("$__favor_script")
  # Programs would fall back on the C locale without a word. Bash warns of one that it cannot set.
  if [[ ! ${__favor_bash-} && $__favor_script =~ ^(LANG|LC_[A-Z]+)=(.+) && -n $({ LC_ALL=${BASH_REMATCH[2]}; } 2>&1) ]]; then
    echo "this machine lacks the locale ${BASH_REMATCH[2]}, which --env gives" >&9
    exit 1
  fi
done
export FAVOR_TASK FAVOR_ATTEMPT
__favor_report "$$"

while read -r FAVOR_TASK FAVOR_ATTEMPT __favor_nonce && IFS= read -r -d '' __favor_script; do
  if [[ $FAVOR_TASK == engine ]]; then
    __favor_serve "$(__favor_checks)"$'\n'"$__favor_script"
    break
  fi
  # In a fork, $$ would be this launcher.
  if [[ $__favor_script == '#own-shell'$'\n'* ]]; then
    __favor_own=$(__favor_checks)$'\n'$__favor_script
    # shellcheck disable=SC2016
    __favor_script='exec -a bash "${__favor_bash[@]:-$(command -pv bash)}" -c ". /dev/fd/8" bash 8<<<"$__favor_own"'
  fi
  SECONDS=0
  if [[ $$ == 1 ]]; then
    (
      export "${__favor_variables[@]}"
      eval -- "$__favor_script"
    ) </dev/null 2>&9 9>&-
  else
    # Job control is on only for the fork: with it, waiting for a suspended task would spin.
    set -m
    (
      trap - PIPE
      export "${__favor_variables[@]}"
      eval -- "$__favor_script"
    ) </dev/null 2>&9 9>&- &
    __favor_rest=-$!
    set +m
    wait $!
  fi
  __favor_status=$? __favor_left=none __favor_first=
  if kill -0 -- "$__favor_rest"; then __favor_sweep; fi
  if [[ -s $__favor_faults ]]; then
    IFS= read -r -n 200 __favor_first <"$__favor_faults"
    : >"$__favor_faults"
  fi
  __favor_report "$__favor_nonce $__favor_status $__favor_left $__favor_first"
done
[[ $$ == 1 ]] || __favor_stop
