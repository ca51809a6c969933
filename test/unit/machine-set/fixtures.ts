export const cluster = {
  name: "shop",
  hardware: { aws: { region: "us-east-1", keyPairName: "ops", accountSecret: { name: "aws-account" } } },
  defaultHardwareSpec: { aws: { instanceType: "m6i.large" } },
};

export function versionWith(ami: string, version = "v1.34.3") {
  const regionAMIs = [
    { region: "eu-west-1", ami: "ami-europe" },
    { region: "us-east-1", ami, masterAMI: `${ami}-master` },
  ];
  return { version, vmImages: { awsVMImages: { regionAMIs } } };
}

export const version = versionWith("ami-east");
export const base = { cluster, version, bootstrap: { configRef: { name: "join" } } };
export const openShift = {
  cluster,
  version,
  api: "openshift",
  subnet: "subnet-1",
  iamInstanceProfile: "worker",
} as const;
