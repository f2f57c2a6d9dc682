package lab

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// dataReader reads a ConfigMap or a Secret by name.
type dataReader func(ctx context.Context, name string) (map[string]string, error)

// envResolver works out a container's environment as a kubelet does.
type envResolver struct {
	namespace, podName string
	annotations        map[string]string
	configMap, secret  dataReader
}

// environment maps variables to their values.
type environment map[string]string

func (r envResolver) resolve(ctx context.Context, container *corev1.Container) (environment, error) {
	r.configMap, r.secret = remember(r.configMap), remember(r.secret)
	env := environment{}
	for _, source := range container.EnvFrom {
		data, err := r.readAll(ctx, source)
		if err != nil {
			return nil, fmt.Errorf("resolve envFrom: %w", err)
		}
		for key, value := range data {
			env[source.Prefix+key] = value
		}
	}
	for _, variable := range container.Env {
		if variable.ValueFrom == nil {
			env[variable.Name] = env.expand(variable.Value)
			continue
		}
		value, found, err := r.readOne(ctx, variable.ValueFrom)
		if err != nil {
			return nil, fmt.Errorf("resolve %s: %w", variable.Name, err)
		}
		if found {
			env[variable.Name] = value
		}
	}
	return env, nil
}

func (r envResolver) readAll(ctx context.Context, source corev1.EnvFromSource) (map[string]string, error) {
	if ref := source.ConfigMapRef; ref != nil {
		return r.configMap.all(ctx, ref.Name, isTrue(ref.Optional))
	}
	return r.secret.all(ctx, source.SecretRef.Name, isTrue(source.SecretRef.Optional))
}

func (r envResolver) readOne(ctx context.Context, source *corev1.EnvVarSource) (value string, found bool, err error) {
	switch {
	case source.ConfigMapKeyRef != nil:
		ref := source.ConfigMapKeyRef
		return r.configMap.key(ctx, ref.Name, ref.Key, isTrue(ref.Optional))
	case source.SecretKeyRef != nil:
		ref := source.SecretKeyRef
		return r.secret.key(ctx, ref.Name, ref.Key, isTrue(ref.Optional))
	case source.FieldRef != nil && source.FieldRef.FieldPath == "metadata.namespace":
		return r.namespace, true, nil
	case source.FieldRef != nil && source.FieldRef.FieldPath == "metadata.name":
		return r.podName, true, nil
	case source.FieldRef != nil && strings.HasPrefix(source.FieldRef.FieldPath, "metadata.annotations['"):
		return r.annotations[strings.Split(source.FieldRef.FieldPath, "'")[1]], true, nil
	case source.ResourceFieldRef != nil:
		return "", false, nil // A process has no limits to report.
	default:
		return "", false, fmt.Errorf("the lab cannot supply %s", source)
	}
}

func (read dataReader) all(ctx context.Context, name string, optional bool) (map[string]string, error) {
	data, err := read(ctx, name)
	if optional && apierrors.IsNotFound(err) {
		return map[string]string{}, nil
	}
	return data, err
}

func (read dataReader) key(ctx context.Context, name, key string, optional bool) (value string, found bool, err error) {
	data, err := read.all(ctx, name, optional)
	if err != nil {
		return "", false, err
	}
	value, found = data[key]
	if !found && !optional {
		return "", false, fmt.Errorf("%s has no key %s", name, key)
	}
	return value, found, nil
}

// remember reads each object once: Argo CD refers to one ConfigMap some fifty times.
func remember(read dataReader) dataReader {
	seen := map[string]map[string]string{}
	return func(ctx context.Context, name string) (map[string]string, error) {
		if data, ok := seen[name]; ok {
			return data, nil
		}
		data, err := read(ctx, name)
		if err == nil {
			seen[name] = data
		}
		return data, err
	}
}

func isTrue(flag *bool) bool {
	return flag != nil && *flag
}

var referencePattern = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// expand replaces $(NAME) where NAME is set, and $$ by $.
func (e environment) expand(text string) string {
	return referencePattern.ReplaceAllStringFunc(text, func(reference string) string {
		if reference == "$$" {
			return "$"
		}
		if value, ok := e[reference[2:len(reference)-1]]; ok {
			return value
		}
		return reference
	})
}

func (e environment) list() []string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(e)) {
		list = append(list, name+"="+e[name])
	}
	return list
}
