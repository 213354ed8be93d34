# The same as config.yaml, for Snakemake 8 and later with snakemake-executor-plugin-cluster-generic.
executor: cluster-generic
cluster-generic-submit-cmd: submit
cluster-generic-status-cmd: status
cluster-generic-cancel-cmd: cancel
jobs: 16
default-resources: [mem_mb=0, disk_mb=0]
max-status-checks-per-second: 1000
