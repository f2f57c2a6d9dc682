package lab

import (
	"context"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/yaml"
)

func holding(name string, data map[string]string) dataReader {
	return func(_ context.Context, wanted string) (map[string]string, error) {
		if wanted != name {
			return nil, apierrors.NewNotFound(corev1.Resource("objects"), wanted)
		}
		return data, nil
	}
}

func resolveYAML(t *testing.T, text string) (*corev1.Container, environment, error) {
	t.Helper()
	container := &corev1.Container{}
	check(t, yaml.UnmarshalStrict([]byte(text), container))
	env, err := envResolver{
		namespace: "shop",
		configMap: holding("settings", map[string]string{"LEVEL": "info", "COLOUR": "red"}),
		secret:    holding("login", map[string]string{"PASSWORD": "$(LEVEL)"}),
	}.resolve(t.Context(), container)
	return container, env, err
}

func TestEnvironmentIsResolvedAsByAKubelet(t *testing.T) {
	container, env, err := resolveYAML(t, `
args: [/bin/program, --level=$(LEVEL)]
envFrom:
- configMapRef: {name: settings}
- configMapRef: {name: absent, optional: true}
- {prefix: DB_, secretRef: {name: login}}
env:
- {name: LEVEL, value: debug}
- {name: COLOUR, valueFrom: {configMapKeyRef: {name: settings, key: absent, optional: true}}}
- {name: UNSET, valueFrom: {secretKeyRef: {name: absent, key: absent, optional: true}}}
- {name: SECRET, valueFrom: {secretKeyRef: {name: login, key: PASSWORD}}}
- {name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
- {name: TEXT, value: $(NAMESPACE) $$(LEVEL) $(UNSET)}
`)
	check(t, err)
	if diff := cmp.Diff(environment{
		"LEVEL": "debug", "COLOUR": "red", "DB_PASSWORD": "$(LEVEL)", "SECRET": "$(LEVEL)",
		"NAMESPACE": "shop", "TEXT": "shop $(LEVEL) $(UNSET)",
	}, env); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"--level=debug"}, programArgs(container, env)); diff != "" {
		t.Error(diff)
	}
}

func TestRequiredReferencesMustResolve(t *testing.T) {
	for text, want := range map[string]string{
		`envFrom: [{secretRef: {name: absent}}]`:                                   `"absent" not found`,
		`env: [{name: A, valueFrom: {configMapKeyRef: {name: absent, key: k}}}]`:   `"absent" not found`,
		`env: [{name: A, valueFrom: {configMapKeyRef: {name: settings, key: k}}}]`: "settings has no key k",
		`env: [{name: A, valueFrom: {fieldRef: {fieldPath: status.podIP}}}]`:       "status.podIP",
	} {
		if _, _, err := resolveYAML(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", text, err, want)
		}
	}
}
