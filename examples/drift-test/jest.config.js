// Without this file, Jest would use the configuration of the repository around it.
module.exports = {};
