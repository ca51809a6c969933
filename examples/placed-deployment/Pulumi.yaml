name: placed-deployment
runtime: nodejs
description: One Deployment divided among clusters, for which three namespaces stand in
