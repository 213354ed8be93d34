# Runs each step of a Snakemake 7 workflow as a FavorGrid job: snakemake --profile THIS-FOLDER
cluster: submit
cluster-status: status
cluster-cancel: cancel
# Each step that runs or waits has a broker on this machine.
jobs: 16
# Snakemake would otherwise make up a limit for rules that state none.
default-resources: [mem_mb=0, disk_mb=0]
# Asking only reads a file.
max-status-checks-per-second: 1000
