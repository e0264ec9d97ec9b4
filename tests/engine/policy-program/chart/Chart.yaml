apiVersion: v2
name: privileged
version: 1.0.0
