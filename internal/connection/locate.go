package connection

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
)

// usualKeys are where Crossplane, Cluster API, vcluster, Kamaji and Flux keep a kubeconfig.
var usualKeys = []string{"kubeconfig", "value", "config", "admin.conf", "value.yaml"}

var (
	clustersField = regexp.MustCompile(`\bclusters["']?\s*:`)
	serverField   = regexp.MustCompile(`\bserver["']?\s*:`)
)

// resemblesKubeconfig also takes a broken one, so that its fault is reported rather than its absence.
func resemblesKubeconfig(value string) bool {
	return clustersField.MatchString(value) && serverField.MatchString(value)
}

// kubeconfigKeys returns the keys with the best claim to hold the kubeconfig.
func (s secret) kubeconfigKeys() (keys []string, usual bool) {
	for _, name := range usualKeys {
		if keys := s.named(name); len(keys) > 0 {
			return keys, true
		}
	}
	return slices.DeleteFunc(s.keys(), func(key string) bool {
		return !resemblesKubeconfig(s[key]) && !resemblesKubeconfig(fromBase64(s[key]))
	}), false
}

// locate returns the key of the kubeconfig, or "" for a Secret of loose keys.
// The key is guessed when neither the spec nor a producer's convention names it.
func (s secret) locate(given string) (key string, guessed bool, err error) {
	keys, usual := s.named(given), true
	if given == "" {
		keys, usual = s.kubeconfigKeys()
	} else if len(keys) == 0 {
		return "", false, fmt.Errorf("it has no kubeconfig under %s; set connection.secretRef.key to one of its keys: %s", given, s.listKeys())
	}
	if len(keys) == 0 {
		return "", false, nil
	}
	for _, other := range keys[1:] {
		if !sameKubeconfig(s[keys[0]], s[other]) {
			return "", false, s.ambiguous("kubeconfigs", keys, "set connection.secretRef.key to one of them")
		}
	}
	return keys[0], !usual, nil
}

func sameKubeconfig(a, b string) bool {
	first, firstErr := load(a)
	second, secondErr := load(b)
	return a == b || (firstErr == nil && secondErr == nil && reflect.DeepEqual(first, second))
}
