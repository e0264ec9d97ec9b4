version: 0.1
log: { level: warn }
http: { addr: ":5000" }
storage:
  filesystem: { rootdirectory: /var/lib/registry }
  maintenance:
    uploadpurging: { enabled: false }
