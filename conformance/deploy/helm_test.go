package deploy_test

import (
	"bytes"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

const chart = "deploy/helm/schema-registry"

// run runs an outside program in the top folder of the checkout.
func run(t *testing.T, program string, args ...string) (output string, err error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), harness.Tool(t, program), args...)
	cmd.Dir = harness.Root(t)
	printed, err := cmd.CombinedOutput()
	return string(printed), err
}

func mustRun(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := run(t, program, args...)
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, args, err, output)
	}
	return output
}

var someImage = []string{"--set", "image.repository=example.com/registry,image.tag=1.0.0"}

// object has the parts of Kubernetes objects that the tests read.
type object struct {
	Kind     string
	Metadata metadata
	Data     map[string]string
	Spec     struct {
		Replicas int
		Selector yaml.Node
		Template struct {
			Metadata metadata
			Spec     pod
		}
		Claims []struct{ Metadata metadata } `yaml:"volumeClaimTemplates"`
		Groups []ruleGroup
	}
}

type metadata struct {
	Name   string
	Labels map[string]string
}

type pod struct {
	ServiceLinks *bool `yaml:"enableServiceLinks"`
	Containers   []container
	Volumes      []volume
}

type volume struct {
	Name   string
	Secret struct {
		Name string `yaml:"secretName"`
	}
	Claim struct {
		Name string `yaml:"claimName"`
	} `yaml:"persistentVolumeClaim"`
}

type container struct {
	Args []string
	Env  []struct {
		Name, Value string
		From        struct {
			Secret struct{ Name, Key string } `yaml:"secretKeyRef"`
		} `yaml:"valueFrom"`
	}
	Ports []struct {
		Name   string
		Number int `yaml:"containerPort"`
	}
	Mounts []struct {
		Name string
		Path string `yaml:"mountPath"`
	} `yaml:"volumeMounts"`
	Startup   probe `yaml:"startupProbe"`
	Liveness  probe `yaml:"livenessProbe"`
	Readiness probe `yaml:"readinessProbe"`
}

type probe struct {
	Get struct{ Path, Port, Scheme string } `yaml:"httpGet"`
}

// release is the objects of a rendered chart.
type release []object

// render lints the chart with some values, and returns its objects.
func render(t *testing.T, flags ...string) release {
	t.Helper()
	flags = slices.Concat(someImage, flags)
	mustRun(t, "helm", slices.Concat([]string{"lint", "--strict", chart}, flags)...)
	text := mustRun(t, "helm", slices.Concat([]string{"template", "registry", chart}, flags)...)
	decoder := yaml.NewDecoder(bytes.NewBufferString(text))
	var objects release
	for {
		var next object
		err := decoder.Decode(&next)
		if errors.Is(err, io.EOF) {
			return objects
		}
		if err != nil {
			t.Fatalf("%v in\n%s", err, text)
		}
		objects = append(objects, next)
	}
}

// first returns the first object of a kind, or the zero value.
func (r release) first(kind string) object {
	for _, o := range r {
		if o.Kind == kind {
			return o
		}
	}
	return object{}
}

func TestTheChartRefusesHarmfulValues(t *testing.T) {
	t.Parallel()
	for values, want := range map[string]string{
		"access.open=true,replicas=3":                            "same ids",
		"replicas=1":                                             "exactly one of access",
		"access.open=true,access.existingSecret=a":               "exactly one of access",
		"access.open=true,image.repository=":                     "Set image.repository",
		"access.open=true,replicaCount=3":                        "replicaCount",
		"access.open=true,backups.every=daily":                   "every",
		"access.existingSecret=a,tls.clientCertificates=true":    "needs tls.existingSecret",
		"access.existingSecret=a,monitoring.serviceMonitor=true": "monitoring.loginSecret",
		"access.open=true,restore.file=a,backups.enabled=false":  "single node with backups",
	} {
		output, err := run(t, "helm", slices.Concat([]string{"template", "registry", chart}, someImage, []string{"--set", values})...)
		if err == nil || !strings.Contains(output, want) {
			t.Errorf("%s gives %v, want an error with %q:\n%.500s", values, err, want, output)
		}
	}
}

func TestMonitoringObjects(t *testing.T) {
	t.Parallel()
	objects := render(t, "--set", "access.existingSecret=a,monitoring.serviceMonitor=true,monitoring.loginSecret=login",
		"--set-file", "monitoring.rules=deploy/alerts.yml,monitoring.dashboard=deploy/dashboard.json")
	var selector struct {
		Labels map[string]string `yaml:"matchLabels"`
	}
	monitor := objects.first("ServiceMonitor")
	if err := monitor.Spec.Selector.Decode(&selector); err != nil {
		t.Fatal(err)
	}
	var scraped []string
	for _, o := range objects {
		if o.Kind == "Service" && selects(selector.Labels, o.Metadata) {
			scraped = append(scraped, o.Metadata.Name)
		}
	}
	if !slices.Equal(scraped, []string{"registry-nodes"}) {
		t.Errorf("the ServiceMonitor selects the Services %q", scraped)
	}
	if groups := objects.first("PrometheusRule").Spec.Groups; len(groups) != 1 || !slices.Equal(groups[0].Rules, alerts(t)) {
		t.Errorf("the PrometheusRule has %v", groups)
	}
	if objects.first("ConfigMap").Data["schema-registry.json"] != read(t, filepath.Join(harness.Root(t), "deploy/dashboard.json")) {
		t.Error("the ConfigMap does not have the dashboard")
	}
}

func selects(selector map[string]string, o metadata) bool {
	for name, value := range selector {
		if o.Labels[name] != value {
			return false
		}
	}
	return len(selector) > 0
}
