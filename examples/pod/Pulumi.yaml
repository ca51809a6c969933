name: pod
runtime: nodejs
description: A guarded Pod in a namespace that injects a pull secret and LimitRange defaults.
