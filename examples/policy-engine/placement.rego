package kubernetes.placement

requires_pci if input.metadata.annotations["requires-pci"] == "true"

certified contains name if {
	some name, cluster in data.kubernetes.clusters
	cluster.metadata.annotations["pci-certified"] == "true"
}

annotations["federation.kubernetes.io/deployment-preferences"] := json.marshal({
	"rebalance": true,
	"clusters": {name: {"weight": 1} | some name in certified},
}) if requires_pci

errors contains "no cluster is PCI certified" if {
	requires_pci
	count(certified) == 0
}

# Only a PlacedDeployment obeys the annotation, and only its input has clusters.
errors contains "a PCI workload must be a PlacedDeployment" if {
	requires_pci
	not input.clusters
}

errors contains sprintf("container %s has no fixed image tag", [container.name]) if {
	some container in input.spec.template.spec.containers
	endswith(container.image, ":latest")
}
