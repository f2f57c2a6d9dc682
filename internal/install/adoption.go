package install

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/mod/semver"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
)

// Adoption is what an adopted Argo CD keeps of its own. It is stored on argocd-cm, and outlasts spec.adopt.
type Adoption struct {
	// TrackingMethod is the one that was in effect. It is pinned, because the default changed in 3.0.
	TrackingMethod string `json:"trackingMethod"`
	// Keep lists the keys of argocd-cm that no default replaces. It is nil until the first render.
	Keep []string `json:"keep"`
	// InClusterSecret is true if it had a Secret of its own for the cluster that it runs in.
	InClusterSecret bool `json:"inClusterSecret,omitempty"`
}

// Found describes an Argo CD that something else installed.
type Found struct {
	Settings map[string]string
	// Version is empty when its image's tag does not tell.
	Version         string
	ClusterWide     bool
	HA              bool
	Shards          int32
	InClusterSecret bool
}

// Adopt refuses a spec under which the Argo CD that was found would lose something.
func Adopt(spec *v1alpha1.ArgoCDInstanceSpec, found Found) (*Adoption, error) {
	switch {
	case found.ClusterWide && spec.Scope != v1alpha1.ScopeCluster:
		return nil, errors.New("it manages its whole cluster, and adopting never narrows that; set scope: Cluster")
	case found.HA && !spec.HA.Enabled:
		return nil, errors.New("it is highly available; set ha.enabled")
	case found.Shards > 1 && spec.Components.Controller.Replicas == nil:
		return nil, fmt.Errorf("its controller has %d shards; set components.controller.replicas", found.Shards)
	}
	tracking := cmp.Or(found.Settings[trackingMethodKey], defaultTracking(found.Version), spec.Config[trackingMethodKey])
	if tracking == "" {
		return nil, fmt.Errorf("its image does not tell its version, and so how it tracks resources; set %s in config to label (before 3.0) or annotation",
			trackingMethodKey)
	}
	return &Adoption{TrackingMethod: tracking, InClusterSecret: found.InClusterSecret}, nil
}

func defaultTracking(version string) string {
	switch semver.Major(version) {
	case "":
		return ""
	case "v1", "v2":
		return "label"
	default:
		return "annotation"
	}
}

// ReadAdoption returns nil for settings that were never adopted.
func ReadAdoption(settings *corev1.ConfigMap) (*Adoption, error) {
	record, adopted := settings.Annotations[v1alpha1.AnnotationAdopted]
	if !adopted {
		return nil, nil
	}
	adoption := &Adoption{}
	if err := json.Unmarshal([]byte(record), adoption); err != nil || adoption.TrackingMethod == "" {
		return nil, fmt.Errorf("annotation %s of argocd-cm was edited, and cannot be read; restore it", v1alpha1.AnnotationAdopted)
	}
	return adoption, nil
}

// keepAdopted puts the adopted Argo CD's own values in place of the defaults in settings.
func (r *rendering) keepAdopted(settings *corev1.ConfigMap) error {
	adoption, existing := *r.Existing.Adoption, &r.Existing.Settings
	if adoption.Keep == nil {
		// A new ID would have to be stamped on every resource, which is a sync of everything.
		adoption.Keep = []string{installationIDKey}
		for _, key := range slices.Sorted(maps.Keys(settings.Data)) {
			if value, set := existing.Data[key]; set && value != settings.Data[key] && key != installationIDKey && key != trackingMethodKey {
				adoption.Keep = append(adoption.Keep, key)
			}
		}
	}
	for _, key := range adoption.Keep {
		delete(settings.Data, key)
		if value, set := existing.Data[key]; set {
			settings.Data[key] = value
		}
	}
	settings.Data[trackingMethodKey] = adoption.TrackingMethod
	settings.ResourceVersion = existing.ResourceVersion

	record, err := json.Marshal(adoption)
	metav1.SetMetaDataAnnotation(&settings.ObjectMeta, v1alpha1.AnnotationAdopted, string(record))
	return err
}
