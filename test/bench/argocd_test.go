package bench

import (
	"encoding/json"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/kube/apply"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/rig"
)

// statusBytes is the size of the status of an app with some forty objects.
const statusBytes = 20_000

type fields = map[string]any

// fullStatus is what Argo CD writes once it has synced an Application of one source, at its targetRevision.
func fullStatus(application *argocd.Application, health string) fields {
	source, now := application.Spec.Source, time.Now().UTC()
	revision, synced := source.TargetRevision, now.Add(-time.Second).Format(time.RFC3339)
	var history []fields
	for id := range 10 {
		history = append(history, fields{
			"id": id, "revision": revision, "source": source, "deployStartedAt": synced, "deployedAt": synced,
			"initiatedBy": fields{"automated": true},
		})
	}
	result := fields{"revision": revision, "source": source}
	status := fields{
		"controllerNamespace": application.Namespace, "sourceType": "Helm", "reconciledAt": now.Format(time.RFC3339),
		"health": fields{"status": health, "lastTransitionTime": synced}, "history": history,
		"sync":    fields{"status": "Synced", "revision": revision, "comparedTo": application.Spec.Compared},
		"summary": fields{"images": []string{"registry.example.com/web:1.4.2", "registry.example.com/proxy:2.0.1"}},
		"operationState": fields{
			"phase": "Succeeded", "message": "successfully synced (all tasks run)", "startedAt": synced, "finishedAt": synced,
			"operation":  fields{"initiatedBy": fields{"automated": true}, "sync": fields{"prune": true, "revision": revision}},
			"syncResult": result,
		},
	}
	var resources, results []json.RawMessage
	for size := len(argocd.JSON(status)); size < statusBytes; {
		name := fmt.Sprint("component-", len(resources))
		id := fmt.Sprintf(`{"group":"apps","version":"v1","kind":"Deployment","namespace":%q,"name":%q,"status":"Synced",`, application.Spec.Destination.Namespace, name)
		resource := id + `"health":{"status":"Healthy"}}`
		applied := id + `"hookPhase":"Running","syncPhase":"Sync","message":"deployment.apps/` + name + ` configured"}`
		resources, results = append(resources, json.RawMessage(resource)), append(results, json.RawMessage(applied))
		size += len(resource) + len(applied) + 2
	}
	status["resources"], result["resources"] = resources, results
	return status
}

// patchStatus writes as Argo CD does, with a merge patch. It asks for only the metadata in return.
func (f *fleet) patchStatus(name string, status fields) error {
	patch := client.RawPatch(types.MergePatchType, []byte(argocd.JSON(fields{"status": status})))
	return f.Management.Client.Patch(f.Context(), manifest.Stub(argocd.ApplicationKind, f.home.Name, name), patch, client.FieldOwner("argocd-application-controller"))
}

// turnGreen gives every Application that lacks one a full status, Synced and Healthy.
func (f *fleet) turnGreen() {
	all := manifest.StubList(argocd.ApplicationKind)
	rig.Must(f, f.Management.Client.List(f.Context(), all, client.InNamespace(f.home.Name)))
	rig.Must(f, apply.Each(all.Items, func(stub metav1.PartialObjectMetadata) error {
		if stub.Generation > 1 {
			return nil
		}
		var application argocd.Application
		if err := f.Management.Client.Get(f.Context(), manifest.Key(&stub), &application); err != nil {
			return err
		}
		return f.patchStatus(application.Name, fullStatus(&application, "Healthy"))
	}))
}
