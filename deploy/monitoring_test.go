package deploy

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"arrowfeed/internal/testbed"
)

const alertTestsFile = "testdata/alerts_test.yaml"

type rule struct{ Alert, Expr string }

type group struct{ Rules []rule }

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	testbed.Must(t, err)
	return content
}

func renderedAlerts(t *testing.T, values []string) (alerts []rule) {
	for _, g := range field[[]group](t, render(t, values)["PrometheusRule/arrowfeed"], "spec.groups") {
		alerts = append(alerts, g.Rules...)
	}
	return alerts
}

func dashboardQueries(t *testing.T) (queries []string) {
	dashboard := field[map[string]string](t, render(t, everything)["ConfigMap/arrowfeed-dashboard"], "data")["arrowfeed.json"]
	for _, panel := range field[[]struct{ Targets []rule }](t, []byte(dashboard), "panels") {
		for _, target := range panel.Targets {
			queries = append(queries, strings.ReplaceAll(target.Expr, "$__rate_interval", "5m"))
		}
	}
	if len(queries) == 0 {
		t.Fatal("the dashboard has no queries")
	}
	return queries
}

func TestAlertsFireWhenTheyShould(t *testing.T) {
	dir := t.TempDir()
	rules := field[yaml.RawMessage](t, render(t, everything)["PrometheusRule/arrowfeed"], "spec")
	testbed.Must(t, os.WriteFile(filepath.Join(dir, "rendered.yaml"), rules, 0o600))
	testbed.Must(t, os.WriteFile(filepath.Join(dir, "test.yaml"), read(t, alertTestsFile), 0o600))
	run(t, "promtool", "test", "rules", filepath.Join(dir, "test.yaml"))
	run(t, "promtool", "check", "rules", chart+"/files/alerts.yaml", chart+"/files/sync-alerts.yaml")
}

func TestEveryAlertHasATestAndARunbookEntry(t *testing.T) {
	tests, runbook := string(read(t, alertTestsFile)), string(read(t, "../docs/runbook.md"))
	for _, alert := range renderedAlerts(t, everything) {
		testbed.Contains(t, tests, "alertname: "+alert.Alert)
		testbed.Contains(t, runbook, "\n## "+alert.Alert+"\n")
	}
}

func TestAnAlertCanBeLeftOut(t *testing.T) {
	want := slices.DeleteFunc(renderedAlerts(t, everything), func(r rule) bool { return r.Alert == "ArrowfeedFeedSilent" })
	testbed.Equal(t, "alerts", renderedAlerts(t, with(everything, "alerts.disabled={ArrowfeedFeedSilent}")), want)
}

func TestDashboardQueriesParse(t *testing.T) {
	text := "groups:\n- name: dashboard\n  rules:\n"
	for i, query := range dashboardQueries(t) {
		text += fmt.Sprintf("  - {record: panel%d, expr: %q}\n", i, query)
	}
	file := filepath.Join(t.TempDir(), "rules.yaml")
	testbed.Must(t, os.WriteFile(file, []byte(text), 0o600))
	run(t, "promtool", "check", "rules", file)
}

// Every selector in the alerts and the dashboard has braces, because each names the job.
var (
	selectorPattern = regexp.MustCompile(`(\w+)\{([^}]*)\}`)
	matcherPattern  = regexp.MustCompile(`(\w+)=~?"([^"]*)"`)
)

func TestEveryNamedSeriesIsExported(t *testing.T) {
	queries := dashboardQueries(t)
	for _, alert := range renderedAlerts(t, everything) {
		queries = append(queries, alert.Expr)
	}
	bed := testbed.New(t, testbed.Options{})
	_, page := bed.Worker().Get("/metrics")
	_, sync := startSync(t, bed, fmt.Sprintf("postgres://nobody@127.0.0.1:%d/none", testbed.FreePort(t)))
	_, ofSync := sync.Get("/metrics")
	page += ofSync + "\nup 1\n" // Prometheus adds it
	expect := func(pattern string) {
		if !regexp.MustCompile("(?m)^" + pattern).MatchString(page) {
			t.Errorf("no exported series matches %s", pattern)
		}
	}
	for _, query := range queries {
		selectors := selectorPattern.FindAllStringSubmatch(query, -1)
		if len(selectors) == 0 {
			t.Errorf("%s is not narrowed to a job", query)
		}
		for _, selector := range selectors {
			expect(selector[1] + "[{ ]")
			for _, matcher := range matcherPattern.FindAllStringSubmatch(selector[2], -1) {
				if label := matcher[1]; label != "job" && label != "namespace" {
					for value := range strings.SplitSeq(strings.ReplaceAll(matcher[2], "$feed", "default"), "|") {
						expect(fmt.Sprintf(`%s\{.*\b%s="%s"`, selector[1], label, value))
					}
				}
			}
		}
	}
}
