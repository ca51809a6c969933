image: valkey/valkey:8.1
