name: yaml
runtime: yaml
description: A guarded Pod from Pulumi YAML, through the component plugin.

packages:
  # In a project of your own: pulumi package add ./node_modules/pulumi-plumbline/plugin
  plumbline: ../../plugin

resources:
  web:
    type: plumbline:Pod
    properties:
      labels:
        app: web
      containers:
        - image: nginx:1.27
          env:
            LOG_LEVEL: info
          ports:
            http: 80

outputs:
  name: ${web.name}
  injected: ${web.injected}
