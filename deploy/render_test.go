// Package deploy tests the Helm chart, its alerts and its dashboard.
package deploy

import (
	"bytes"
	"errors"
	"io"
	"os/exec"
	"slices"
	"testing"

	"github.com/goccy/go-yaml"

	"arrowfeed/internal/config"
	"arrowfeed/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

const chart = "./helm"

var (
	minimal    = []string{"--set", "config.nats.url=nats://nats:4222", "--set", "config.s3.buckets={landing}"}
	everything = []string{"--values", "testdata/everything.yaml"}
)

func with(values []string, settings ...string) []string {
	values = slices.Clone(values)
	for _, setting := range settings {
		values = append(values, "--set", setting)
	}
	return values
}

// try runs an outside program, and returns all that it printed.
func try(t *testing.T, program string, args ...string) (string, error) {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), testbed.Program(t, program), args...).CombinedOutput()
	return string(output), err
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := try(t, program, args...)
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, output)
	}
	return output
}

func tryTemplate(t *testing.T, values []string) (string, error) {
	t.Helper()
	return try(t, "helm", append([]string{"template", "arrowfeed", chart, "--namespace", "ingest"}, values...)...)
}

// manifests is what the chart renders, by kind/name.
type manifests map[string]yaml.RawMessage

func render(t *testing.T, values []string) manifests {
	t.Helper()
	output, err := tryTemplate(t, values)
	if err != nil {
		t.Fatalf("helm template: %v\n%s", err, output)
	}
	rendered := manifests{}
	for decoder := yaml.NewDecoder(bytes.NewBufferString(output)); ; {
		var object yaml.RawMessage
		err := decoder.Decode(&object)
		if errors.Is(err, io.EOF) {
			return rendered
		}
		testbed.Must(t, err)
		rendered[field[string](t, object, "kind")+"/"+field[string](t, object, "metadata.name")] = object
	}
}

// field reads the value at a path such as spec.ports[0].name.
func field[T any](t *testing.T, object []byte, path string) (value T) {
	t.Helper()
	selector, err := yaml.PathString("$." + path)
	testbed.Must(t, err)
	if err := selector.Read(bytes.NewReader(object), &value); err != nil {
		t.Fatalf("%s: %v in\n%s", path, err, object)
	}
	return value
}

func (m manifests) configText(t *testing.T) string {
	t.Helper()
	return field[map[string]string](t, m["ConfigMap/arrowfeed"], "data")["config.yaml"]
}

func (m manifests) config(t *testing.T) config.Config {
	t.Helper()
	cfg, err := config.Parse(config.Default(), "config.yaml", []byte(m.configText(t)))
	testbed.Must(t, err)
	return cfg
}
