package v1alpha1

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	strictjson "sigs.k8s.io/json"
)

// Hold is one entry of AnnotationHold. With neither App nor Cluster it covers all that its resource stands for.
//
// +kubebuilder:object:generate=false
type Hold struct {
	// App and Cluster narrow a WorkloadApp's hold. A cluster is named as in status.blocked.
	App     string `json:"app,omitempty"`
	Cluster string `json:"cluster,omitempty"`
	// Freeze is true of a hold that was placed on all WorkloadApps of a namespace at once.
	Freeze bool `json:"freeze,omitempty"`
	// By and At are what the writer of the annotation claims. Nothing verifies them.
	By     string    `json:"by,omitempty"`
	At     time.Time `json:"at,omitzero"`
	Reason string    `json:"reason,omitempty"`
	// Malformed is true when it stands for an annotation that cannot be read. Reason then says why.
	Malformed bool `json:"-"`
}

// Holds are those of one resource, oldest first.
//
// +kubebuilder:object:generate=false
type Holds []Hold

// meantAsJSON leaves out a note such as "[INC-12] payments are down".
var meantAsJSON = regexp.MustCompile(`^(\[\s*)?\{`)

// HoldsOf reads the hold annotation of a WorkloadApp, a ManagedCluster or an Application. Any value but "false" or a
// list of holds is one hold on everything, so a list with a mistake in it lets nothing through.
func HoldsOf(object metav1.Object) Holds {
	value, annotated := object.GetAnnotations()[AnnotationHold]
	switch value = strings.TrimSpace(value); {
	case !annotated || strings.EqualFold(value, "false"):
		return nil
	case strings.EqualFold(value, "true"):
		return Holds{{}}
	case !meantAsJSON.MatchString(value):
		return Holds{{Reason: value}}
	}
	holds, err := parseHolds(value, object)
	if err != nil {
		const format = "the annotation %s is not a list of holds (%v), so it holds everything; mend or remove it"
		return Holds{{Malformed: true, Reason: fmt.Sprintf(format, AnnotationHold, err)}}
	}
	return holds
}

func parseHolds(value string, object metav1.Object) (holds Holds, err error) {
	if strings.HasPrefix(value, "{") {
		return nil, errors.New("it lacks the [ and ] around it")
	}
	mistakes, err := strictjson.UnmarshalStrict([]byte(value), &holds)
	if err = errors.Join(append(mistakes, err)...); err != nil {
		return nil, err
	}
	_, narrows := object.(*WorkloadApp)
	for i, hold := range holds {
		if !narrows && hold.App+hold.Cluster != "" {
			return nil, errors.New("app and cluster are for a WorkloadApp's holds")
		}
		holds[i].Cluster = strings.TrimPrefix(hold.Cluster, object.GetNamespace()+"/")
	}
	return holds, nil
}

// IsHeld reports whether an object is held as a whole.
func IsHeld(object metav1.Object) bool { return HoldsOf(object).Covers("", "") }

// Covers reports whether it holds an app on a cluster. An empty name asks about all apps, or all clusters.
func (h Hold) Covers(app, cluster string) bool {
	return (h.App == "" || h.App == app) && (h.Cluster == "" || h.Cluster == cluster)
}

// Covers reports whether any of them does.
func (h Holds) Covers(app, cluster string) bool {
	return slices.ContainsFunc(h, func(hold Hold) bool { return hold.Covers(app, cluster) })
}

// Annotation returns the value that HoldsOf reads back. There has to be at least one.
func (h Holds) Annotation() string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(h) // Strings and times always encode.
	return strings.TrimSpace(text.String())
}

// String says who placed it, when and why, as far as that is known.
func (h Hold) String() string {
	text := "held"
	if h.Malformed {
		return text + ", since " + h.Reason
	}
	if h.Freeze {
		text += " in a freeze"
	}
	if h.By != "" {
		text += " by " + h.By + " (unverified)"
	}
	if !h.At.IsZero() {
		text += " since " + h.At.UTC().Format("2006-01-02 15:04 MST")
	}
	if h.Reason != "" {
		text += fmt.Sprintf(": %q", h.Reason)
	}
	return text
}

// String joins theirs.
func (h Holds) String() string {
	texts := make([]string, len(h))
	for i, hold := range h {
		texts[i] = hold.String()
	}
	return strings.Join(texts, "; ")
}
