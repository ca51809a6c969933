name: policy-engine
runtime: nodejs
description: Open Policy Agent with a placement policy and the clusters that it decides among
