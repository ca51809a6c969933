// Runs Flux's server-side apply library on objects, as kustomize-controller v1.9 sets it up.
//
// Usage: flux-peer diff|apply KUBECONFIG < objects.json
//
// It reads a JSON array of objects, and prints a JSON array with a result for each.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"

	"github.com/fluxcd/pkg/ssa"
	"github.com/fluxcd/pkg/ssa/normalize"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const fieldManager = "kustomize-controller"

// Apply takes over these managers' fields, and so removes what they added. A name matches as a prefix.
// The controller also removes the marks of its own old versions, which no drift case has.
var cleanup = ssa.ApplyCleanupOptions{
	Annotations: []string{corev1.LastAppliedConfigAnnotation},
	FieldManagers: []ssa.FieldManager{
		{Name: "kubectl", OperationType: metav1.ManagedFieldsOperationApply},
		{Name: "kubectl", OperationType: metav1.ManagedFieldsOperationUpdate},
		{Name: "before-first-apply", OperationType: metav1.ManagedFieldsOperationUpdate},
		{Name: fieldManager, OperationType: metav1.ManagedFieldsOperationUpdate},
	},
}

type verb func(*ssa.ResourceManager, *unstructured.Unstructured) (*ssa.ChangeSetEntry, error)

var verbs = map[string]verb{"diff": diff, "apply": apply}

// result has either Flux's action (created, configured or unchanged) or its error.
type result struct {
	Action ssa.Action `json:"action,omitempty"`
	Error  string     `json:"error,omitempty"`
}

func diff(manager *ssa.ResourceManager, object *unstructured.Unstructured) (*ssa.ChangeSetEntry, error) {
	entry, _, _, err := manager.Diff(context.Background(), object, ssa.DefaultDiffOptions())
	return entry, err
}

// apply calls ApplyAll as the controller does, but with one object, so that an error ends only its own case.
func apply(manager *ssa.ResourceManager, object *unstructured.Unstructured) (*ssa.ChangeSetEntry, error) {
	options := ssa.DefaultApplyOptions()
	options.Cleanup = cleanup
	changes, err := manager.ApplyAll(context.Background(), []*unstructured.Unstructured{object}, options)
	if err != nil {
		return nil, err
	}
	return &changes.Entries[0], nil
}

func resultOf(do verb, manager *ssa.ResourceManager, object *unstructured.Unstructured) result {
	if err := normalize.UnstructuredList([]*unstructured.Unstructured{object}); err != nil {
		return result{Error: err.Error()}
	}
	entry, err := do(manager, object)
	if err != nil {
		return result{Error: err.Error()}
	}
	return result{Action: entry.Action}
}

func connect(kubeconfig string) (*ssa.ResourceManager, error) {
	file, err := os.ReadFile(kubeconfig)
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.RESTConfigFromKubeConfig(file)
	if err != nil {
		return nil, err
	}
	config.QPS = -1 // No rate limit.
	config.WarningHandler = rest.NoWarnings{}
	cluster, err := client.New(config, client.Options{})
	if err != nil {
		return nil, err
	}
	return ssa.NewResourceManager(cluster, nil, ssa.Owner{Field: fieldManager}), nil
}

func run(args []string) error {
	if len(args) != 2 || verbs[args[0]] == nil {
		return errors.New("usage: flux-peer diff|apply KUBECONFIG < objects.json")
	}
	var objects []*unstructured.Unstructured
	if err := json.NewDecoder(os.Stdin).Decode(&objects); err != nil {
		return err
	}
	manager, err := connect(args[1])
	if err != nil {
		return err
	}
	results := make([]result, len(objects))
	for index, object := range objects {
		results[index] = resultOf(verbs[args[0]], manager, object)
	}
	return json.NewEncoder(os.Stdout).Encode(results)
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}
