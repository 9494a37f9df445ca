package deploy

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"

	"arrowfeed/internal/config"
	"arrowfeed/internal/testbed"
)

const (
	workers   = "Deployment/arrowfeed"
	podSpec   = "spec.template.spec."
	container = podSpec + "containers[0]."
)

func TestLint(t *testing.T) {
	for _, values := range [][]string{nil, minimal, everything} {
		run(t, "helm", append([]string{"lint", "--strict", chart}, values...)...)
	}
}

func TestDefaultsNeedNoCustomResources(t *testing.T) {
	testbed.Equal(t, "objects", slices.Sorted(maps.Keys(render(t, minimal))), []string{
		"ConfigMap/arrowfeed", workers, "PodDisruptionBudget/arrowfeed", "Service/arrowfeed", "ServiceAccount/arrowfeed",
	})
}

func TestBadValuesAreRefused(t *testing.T) {
	const secret = "hunter2"
	for setting, want := range map[string]string{
		"config.nats.url=":                            "config.nats.url is required",
		"config.s3.buckets=null":                      "buckets",
		"config.feed=x":                               "'feed' not allowed",
		"replicas=3":                                  "'replicas' not allowed",
		"config.shutdown_grace=soon":                  "shutdown_grace",
		"backfill.prefixes={landing/in}":              "prefixes",
		"config.memory=0.5GiB":                        "is above resources.limits.memory",
		"resources.limits.memory=200M":                "is above resources.limits.memory",
		"keda.enabled=true":                           "keda.monitoringEndpoint is required",
		"config.nats.password=" + secret:              "config.nats.password would be stored",
		"config.s3.per_bucket[0].sse_c_key=" + secret: "per_bucket[0].sse_c_key would be stored",
		"config.nats.token=" + secret:                 "config.nats.token would be stored",
		"config.nats.url=nats://me:" + secret + "@n1": "config.nats.url would be stored",
	} {
		output, err := tryTemplate(t, with(minimal, setting))
		if err == nil || !strings.Contains(output, want) || strings.Contains(output, secret) {
			t.Errorf("%s: want a refusal with %q and no secret, got %v:\n%s", setting, want, err, output)
		}
	}
}

func TestValuesSchemaKnowsEveryConfigurationKey(t *testing.T) {
	var keys []string
	for key := range reflect.TypeFor[config.Config]().Fields() {
		keys = append(keys, key.Tag.Get("yaml"))
	}
	slices.Sort(keys)
	known := field[map[string]struct{}](t, read(t, chart+"/values.schema.json"), "properties.config.properties")
	testbed.Equal(t, "keys under config", slices.Sorted(maps.Keys(known)), keys)
}

func TestConfigurationPassesThroughUnchanged(t *testing.T) {
	t.Setenv("NATS_PASSWORD", "from-a-secret")
	want, err := config.Parse(config.Default(), "values", field[yaml.RawMessage](t, read(t, "testdata/everything.yaml"), "config"))
	testbed.Must(t, err)
	want.HTTP.Addr = ":9090"
	testbed.Equal(t, "configuration", render(t, everything).config(t), want)
}

func TestDocumentedValuesRender(t *testing.T) {
	t.Setenv("NATS_PASSWORD", "from-a-secret")
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(read(t, "../docs/deploy.md"), -1)
	if len(examples) == 0 {
		t.Fatal("the page has no values")
	}
	for _, example := range examples {
		file := filepath.Join(t.TempDir(), "values.yaml")
		testbed.Must(t, os.WriteFile(file, example[1], 0o600))
		render(t, append([]string{"--values", file}, minimal...)).config(t)
	}
}

func TestPodsFitTheConfiguration(t *testing.T) {
	t.Setenv("NATS_PASSWORD", "from-a-secret")
	for _, values := range [][]string{minimal, everything} {
		rendered := render(t, values)
		cfg, pods := rendered.config(t), rendered[workers]
		testbed.Equal(t, "http.addr", cfg.HTTP.Addr, ":9090")
		testbed.Equal(t, "port", field[int](t, pods, container+"ports[0].containerPort"), 9090)
		grace := time.Duration(field[int](t, pods, podSpec+"terminationGracePeriodSeconds")) * time.Second
		testbed.Equal(t, "grace period", grace, cfg.ShutdownGrace+10*time.Second)
		testbed.Equal(t, "path of the configuration",
			field[string](t, pods, container+"env[0].value"), field[string](t, pods, container+"volumeMounts[0].mountPath")+"/config.yaml")
		testbed.Equal(t, "read-only root", field[bool](t, pods, container+"securityContext.readOnlyRootFilesystem"), true)
		var limit config.Size
		testbed.Must(t, limit.UnmarshalText([]byte(field[string](t, pods, container+"resources.limits.memory"))))
		if limit <= cfg.Memory.Size {
			t.Errorf("the memory limit %d leaves no room above the budget %d", limit, cfg.Memory.Size)
		}
	}
}

func TestAdditionsReachEveryObjectAndPod(t *testing.T) {
	rendered := render(t, everything)
	for name, object := range rendered {
		testbed.Equal(t, "label of "+name, field[string](t, object, "metadata.labels.owner"), "data")
	}
	for _, name := range []string{workers, workers + "-backfill", syncs} {
		pods := rendered[name]
		containers := field[[]struct{ Name string }](t, pods, podSpec+"containers")
		testbed.Equal(t, "last container of "+name, containers[len(containers)-1].Name, "beside")
		testbed.Equal(t, "init container of "+name, field[string](t, pods, podSpec+"initContainers[0].name"), "before")
		testbed.Equal(t, "pod label of "+name, field[string](t, pods, "spec.template.metadata.labels.owner"), "data")
	}
	testbed.Equal(t, "strategy", field[string](t, rendered[workers], "spec.strategy.type"), "RollingUpdate")
	testbed.Equal(t, "policies", field[[]string](t, rendered["NetworkPolicy/arrowfeed"], "spec.policyTypes"), []string{"Ingress", "Egress"})
	testbed.Equal(t, "second poller's probe", field[int](t, rendered[workers+"-backfill"], podSpec+"containers[1].readinessProbe.httpGet.port"), 9091)
	render(t, with(minimal, "config.memory=300MB"))
	render(t, with(minimal, "config.memory=${MEMORY}"))
}

func TestSelectorsTakeOneKindOfPod(t *testing.T) {
	rendered := render(t, everything)
	labels := func(object, path string) map[string]string {
		return field[map[string]string](t, rendered[object], path)
	}
	selects := func(selector, labels map[string]string) bool {
		both := maps.Clone(labels)
		maps.Copy(both, selector)
		return maps.Equal(both, labels)
	}
	expectAlone := func(selector map[string]string, meant string) {
		for _, deployment := range []string{workers, workers + "-backfill", syncs} {
			selected := selects(selector, labels(deployment, "spec.template.metadata.labels"))
			testbed.Equal(t, fmt.Sprint(selector, " selects ", deployment), selected, deployment == meant)
		}
	}
	for _, selector := range []map[string]string{
		labels(workers, "spec.selector.matchLabels"),
		labels(workers, podSpec+"topologySpreadConstraints[0].labelSelector.matchLabels"),
		labels("Service/arrowfeed", "spec.selector"),
		labels("PodDisruptionBudget/arrowfeed", "spec.selector.matchLabels"),
	} {
		expectAlone(selector, workers)
	}
	expectAlone(labels(syncs, "spec.selector.matchLabels"), syncs)
	expectAlone(labels("Service/arrowfeed-sync", "spec.selector"), syncs)
	for _, service := range []string{"Service/arrowfeed", "Service/arrowfeed-sync"} {
		if !selects(labels("ServiceMonitor/arrowfeed", "spec.selector.matchLabels"), labels(service, "metadata.labels")) {
			t.Errorf("the ServiceMonitor does not select %s", service)
		}
	}
}

func TestKEDAWatchesTheWorkersConsumers(t *testing.T) {
	t.Setenv("NATS_PASSWORD", "from-a-secret")
	for _, values := range [][]string{with(minimal, "keda.enabled=true", "keda.monitoringEndpoint=nats:8222"), everything} {
		rendered := render(t, values)
		events := rendered.config(t).Events
		for i, stream := range []string{events.Stream, events.BackfillStream()} {
			trigger := field[map[string]string](t, rendered["ScaledObject/arrowfeed"], fmt.Sprintf("spec.triggers[%d].metadata", i))
			testbed.Equal(t, "consumer", trigger["stream"]+"/"+trigger["consumer"], stream+"/"+events.Consumer)
		}
		if strings.Contains(string(rendered[workers]), "replicas:") {
			t.Error("an upgrade would reset the number of replicas that KEDA chose")
		}
	}
}

func TestRenderedPodsLoadAFile(t *testing.T) {
	bed := testbed.New(t, testbed.Options{})
	rendered := render(t, with(minimal,
		"config.nats.url="+bed.NATS, "config.s3.endpoint="+bed.S3.URL, "config.s3.path_style=true", "backfill.prefixes={s3://landing/in/}"))
	rendered.configure(t, bed)

	worker := bed.Worker()
	testbed.Equal(t, "arguments", field[[]string](t, rendered[workers], container+"args"), []string{"run"})
	expectProbesPass(t, rendered[workers], worker)

	bed.S3.Put("in/a.csv", testbed.Table(0, 100, 0))
	poller := rendered[workers+"-backfill"]
	env := append(testbed.Environment("poller"), field[string](t, poller, container+"env[0].name")+"="+bed.File)
	testbed.Start(t, env, bed.Binary, field[[]string](t, poller, container+"args")...).AwaitOutput(t, `"queued":1`)
	bed.ExpectOnce(map[string]int{"in/a.csv": 100})
}

// configure gives a bed the rendered configuration.
func (m manifests) configure(t *testing.T, bed *testbed.Bed) {
	// A test has no network namespace to keep :9090 private and free.
	onLoopback := strings.Replace(m.configText(t), "addr: :9090", "addr: 127.0.0.1:0", 1)
	testbed.Must(t, os.WriteFile(bed.File, []byte(onLoopback), 0o600))
}

func expectProbesPass(t *testing.T, deployment []byte, process *testbed.Worker) {
	for _, probe := range []string{"livenessProbe", "readinessProbe"} {
		testbed.Eventually(t, probe+" passes", func() bool {
			status, _ := process.Get(field[string](t, deployment, container+probe+".httpGet.path"))
			return status == http.StatusOK
		})
	}
}
