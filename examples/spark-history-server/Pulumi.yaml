name: spark-history-server
description: A Spark history server that reads event logs from a volume claim.
runtime: nodejs
main: index.ts
