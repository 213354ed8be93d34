#!/bin/bash
# Times one system on one workload, in namespaces of its own. Needs root. bench/compare calls it.
#
#   systems.sh install DIR               needs mmdebstrap, micromamba, apt-get update
#   systems.sh run DIR SYSTEM WORKLOAD   prints: system workload tasks seconds
#
# SYSTEM    embedded, lab, borrowed (from another lab), distant (likewise, 50 ms away): FavorGrid
#           xargs parallel taskvine dask htcondor; all on 2 slots
# WORKLOAD  noop          2000 x true (htcondor: 200)
#           short         400 x sleep 0.05
#           shared-input  200 tasks read one 200 MB file (htcondor: 40)
#           blast         500 protein searches in one database
#           latency       one task on a warm pool, client start to client exit; the median of 9 (htcondor: 1)
#           startup       one task, from starting the pool to client exit
#           queue         submit 100000 lines that all differ, no worker; FavorGrid in a 256 MB heap, a rival's RSS to stderr
#           queue-files   the same, where each line runs one script and writes a file of its own (lab, taskvine)
# Environment: TASKS overrides the number of tasks; LIMIT (600) is a run's most seconds.
set -euo pipefail
export LC_ALL=C
self=$(realpath "$0") here=$(dirname "$(realpath "$0")")
die() { echo "systems.sh: $*" >&2; exit 2; }

install_all() {
  mkdir -p "$dir" && cd "$dir"
  [ -d parallel ] || { apt-get download parallel; dpkg-deb -x parallel_*.deb parallel; }
  [ -d taskvine ] || micromamba create -y -q -p "$dir/taskvine" -c conda-forge ndcctools=7.16.4
  [ -d dask ] || micromamba create -y -q -p "$dir/dask" -c conda-forge distributed=2026.8.0
  # conda-forge's htcondor has no daemons and Debian 12 has no package for it,
  # so HTCondor comes from Debian 13, in a root directory of its own.
  [ -x debian13/usr/sbin/condor_master ] || mmdebstrap --variant=apt --include=condor trixie debian13
}

# Each system has SYSTEM_start and SYSTEM_client. A client runs the lines of
# ./tasks and fails unless all succeed. One that times itself writes ./seconds.
favor() { FAVOR_HOME=$PWD/.$1 "$here/../favor" "${@:2}"; }
favor_peer() {  # NAME PORT [OPTION...]
  favor "$1" peer init "$1" --listen "127.0.0.1:$2" "${@:3}"
  favor_serve "$1"
}
favor_serve() {
  favor "$1" peer &
  until favor "$1" peer status; do sleep 0.2; done
}
favor_client() {  # HOME [OPTION...]
  local home=$1
  shift
  if [ "$workload" = shared-input ]; then
    # shellcheck disable=SC2016
    sed -i 's/> out$/> out.$FAVOR_TASK/' tasks
  fi
  [ ! -d db ] || set -- "$@" -i db # BLAST's command names only a prefix of these files
  if [[ $workload == queue* ]]; then
    FAVOR_JAVA_OPTS=-Xmx256m favor "$home" run tasks --detach
  else
    favor "$home" run tasks --fresh "$@"
  fi
}

embedded_start() { :; }
embedded_client() { favor_client user -j 2; }

favor_worker() {  # INVITATION
  mkdir -p .w1 && echo 'builtin_probes = []' >.w1/worker.toml  # or rating itself would be timed too
  favor w1 worker --join "$1" --slots 2 --dedicated &
}

lab_start() {
  favor_peer alpha 7400
  [[ $workload == queue* ]] || favor_worker "$(favor alpha peer invite worker w1)"
}
lab_client() { favor_client alpha; }

borrowed_start() {
  lab_start
  favor_peer beta 7410 --join "$(favor alpha peer invite lab beta)"
}
borrowed_client() { favor_client beta; }

# Each lab's own members have its real address, and the other lab gets a relay's.
favor_advertise() { sed -i -e "1i advertise = '127.0.0.1:$2'" -e '/^advertise/d' ".$1/peer/peer.toml"; }
distant_start() {
  python3 "$here/delay.py" 50 7500:7400 7510:7410 &
  favor alpha peer init alpha --listen 127.0.0.1:7400
  local invitation
  invitation=$(favor alpha peer invite worker w1)
  favor_advertise alpha 7500
  favor_serve alpha
  favor_worker "$invitation"
  favor beta peer init beta --listen 127.0.0.1:7410 --join "$(favor alpha peer invite lab beta)"
  favor_advertise beta 7510
  favor_serve beta
}
distant_client() { favor_client beta && compgen -G 'relayed.75[01]0'; }

xargs_start() { :; }
xargs_client() { xargs -P2 -d '\n' -n1 /bin/sh -c <tasks; }

parallel_start() { :; }
parallel_client() { PATH=$dir/parallel/usr/bin:$PATH PARALLEL_SHELL=/bin/sh parallel -j2 <tasks; }

taskvine_start() {  # the manager lives inside the client; unnamed, it reports to no catalog
  [[ $workload == queue* ]] || "$dir/taskvine/bin/vine_worker" --cores 2 -s "$PWD/worker" 127.0.0.1 9123 &
}
taskvine_client() { "$dir/taskvine/bin/python" "$here/rivals_taskvine.py" "$1"; }

dask_start() {
  local opts=(--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0)
  "$dir/dask/bin/dask" scheduler "${opts[@]}" --port 8786 &
  [[ $workload == queue* ]] || "$dir/dask/bin/dask" worker 127.0.0.1:8786 "${opts[@]}" --nthreads 2 &
}
dask_client() { "$dir/dask/bin/python" "$here/rivals_dask.py" "$1"; }

condor() {  # runs a command as nobody in the Debian 13 root, where this directory is /mnt
  chroot --userspec=65534:65534 "$dir/debian13" \
    env -i -C /mnt PATH=/usr/sbin:/usr/bin HOME=/mnt CONDOR_CONFIG=/mnt/condor.conf "$@"
}
htcondor_start() {
  mkdir log spool execute && cp "$here/rivals_condor.conf" condor.conf
  [[ $workload == queue* ]] || echo "DAEMON_LIST = \$(DAEMON_LIST) STARTD" >>condor.conf
  chown -R 65534:65534 .
  mount --bind . "$dir/debian13/mnt"
  mount --rbind /dev "$dir/debian13/dev"
  mount -t proc proc "$dir/debian13/proc"
  condor condor_master -f &
  until condor condor_q; do sleep 0.2; done
}
htcondor_client() {
  rm -f job.log part.*
  cat >job.sub <<'END'
executable = /bin/sh
transfer_executable = false
arguments = "-c '$(line)'"
log = job.log
END
  [ "$1" != shared-input ] || cat >>job.sub <<'END'
should_transfer_files = yes
transfer_input_files = input
transfer_output_files = out
transfer_output_remaps = "out = out.$(Process)"
END
  split -l 20000 tasks part.  # HTCondor's default limit for one submission
  for part in part.*; do condor condor_submit job.sub -queue "line from $part"; done
  if [ "$1" = queue ]; then
    ps -o rss= -C condor_schedd | sort -n | tail -1 >rss
  else
    condor condor_wait job.log
    [ "$(grep -c 'return value 0' job.log)" = "$(wc -l <tasks)" ]
  fi
}

# The UniProt sample in Debian's mmseqs2-examples, searched with ncbi-blast+.
blast_tasks() {
  local sample query
  sample=$(dirname "$(dpkg -L mmseqs2-examples | grep '/DB\.fasta\.gz$')")
  mkdir db queries hits
  zcat "$sample/DB.fasta.gz" | makeblastdb -dbtype prot -title proteins -out db/proteins >&2
  zcat "$sample/QUERY.fasta.gz" | awk -v most="$1" '/^>/ { close(file); file = "queries/" ++n } n <= most { print > file }'
  for ((query = 1; query <= $1; query++)); do
    echo "blastp -db db/proteins -query queries/$query -evalue 1e-5 -outfmt 6 -out hits/$query"
  done
}

# Every system must find the hits that the first one found.
blast_check() {
  [ -f "$dir/hits.$1" ] || sha256sum hits/* >"$dir/hits.$1"
  sha256sum --quiet -c "$dir/hits.$1"
}

median_latency() {
  local round start
  for ((round = 0; round < 9; round++)); do
    start=$EPOCHREALTIME
    "${system}_client" latency >&2
    awk "BEGIN { print $EPOCHREALTIME - $start }"
  done | sort -g | sed -n 5p
}

measure() {
  local n line=true start end
  case $system:$workload in
    htcondor:noop) n=200 ;;
    *:noop) n=2000 ;;
    *:short) n=400 line='sleep 0.05' ;;
    *:latency | *:startup) n=1 ;;
    htcondor:shared-input) n=40 ;;
    *:shared-input) n=200 ;;
    embedded:blast | lab:blast | borrowed:blast | distant:blast | xargs:blast | parallel:blast) n=500 ;;
    lab:queue | taskvine:queue | dask:queue | htcondor:queue) n=100000 line='echo &' ;;
    lab:queue-files | taskvine:queue-files) n=100000 line='./sim --seed & > out/&.txt' ;;
    *) die "no workload '$workload' for $system" ;;
  esac
  n=${TASKS:-$n}
  exec 3>&1 4>&2 >run.log 2>&1
  ip link set lo up && hostname localhost
  export HOME=$PWD TMPDIR=$PWD
  if [ "$workload" = shared-input ]; then
    line='head -c 100 input > out'
    head -c 200000000 /dev/urandom >input
  elif [ "$workload" = queue-files ]; then
    printf '#!/bin/sh\n' >sim && chmod +x sim && mkdir out
    seq "$n" | sed 's|.*|sim\tout/&.txt|' >files
  fi

  echo true >tasks
  start=$EPOCHREALTIME
  "${system}_start"
  [[ $workload == queue* ]] || "${system}_client" startup  # also warms the pool
  if [ "$workload" != startup ]; then
    # HTCondor matches jobs at most once in 20 s: let the warm-up's turn pass.
    [ "$system" != htcondor ] || [[ $workload == queue* ]] || sleep 21
    if [ "$workload" = blast ]; then
      blast_tasks "$n"
    else
      seq "$n" | sed "s|.*|$line|"
    fi >tasks
    start=$EPOCHREALTIME
    "${system}_client" "$workload"
  fi
  end=$EPOCHREALTIME

  case $workload in
    startup) rm -f seconds ;;
    latency)
      rm -f seconds
      [ "$system" = htcondor ] || { median_latency >median && mv median seconds; }
      ;;
    blast) blast_check "$n" ;;
    shared-input) [ "$(cat out.* | wc -c)" = $((n * 100)) ] ;;
    queue*) [ ! -f rss ] || echo "manager RSS: $(($(cat rss) / 1024)) MiB" >&4 ;;
  esac
  [ -f seconds ] || awk "BEGIN { print $end - $start }" >seconds
  printf '%s %s %d %.3f\n' "$system" "$workload" "$n" "$(cat seconds)" >&3
}

dir=$(realpath -m "${2:-.}") system=${3:-} workload=${4:-}
case ${1:-}:$# in
  install:2) install_all >&2 ;;
  run:4)
    declare -F "${system}_client" >/dev/null || die "no system '$system'"
    case $system in
      taskvine | dask | htcondor) [ -d "$dir/${system/htcondor/debian13}" ] || die "first run: systems.sh install $dir" ;;
    esac
    mkdir -p "$dir"
    # New namespaces: the only network is loopback, and when the run ends the
    # kernel ends every process and mount that it made.
    work=$(mktemp -d "$dir/run.XXXXXX") && cd "$work"
    trap 'rm -rf "$work"' EXIT
    timeout --foreground -s KILL "${LIMIT:-600}" unshare --net --uts --pid --mount-proc --kill-child \
      "$self" inside "$dir" "$system" "$workload" ||
      { [ ! -f run.log ] || tail -20 run.log >&2; die "$system $workload failed"; } ;;
  inside:4) [ $$ = 1 ] || die "use 'run'"; measure ;;
  *) sed -n '2,17s/^# \?//p' "$self" >&2; exit 2 ;;
esac
