name: unit-test
runtime: nodejs
description: A guarded program, and a Jest test of it that needs no cluster.
