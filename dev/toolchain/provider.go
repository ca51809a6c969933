// Serves the Kubernetes provider's library. Its own main package embeds generated files that its Go module lacks.
package main

import (
	_ "embed"

	"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"
)

//go:embed schema.json
var schema []byte

func main() { provider.Serve("kubernetes", "4.25.0", schema, nil) }
