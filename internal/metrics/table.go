package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Table holds the metrics of one table that is being synced.
type Table struct {
	Loads, Rows, Expired, Failures prometheus.Counter
	Stopped                        prometheus.Gauge
}

// NewTable exports a table's metrics. Its labels come from the configuration.
func NewTable(registry *prometheus.Registry, feed, table string, lag func() float64) Table {
	with := promauto.With(registry)
	options := func(name, help string) prometheus.Opts {
		return prometheus.Opts{Namespace: namespace, Subsystem: "sync", Name: name, Help: help, ConstLabels: prometheus.Labels{"feed": feed, "table": table}}
	}
	counter := func(name, help string) prometheus.Counter {
		return with.NewCounter(prometheus.CounterOpts(options(name, help)))
	}
	with.NewGaugeFunc(prometheus.GaugeOpts(options("lag_seconds", "Time since the table was last known to have every finished load.")), lag)
	return Table{
		Loads:    counter("loads_total", "Loads committed to the table."),
		Rows:     counter("rows_total", "Rows committed to the table."),
		Expired:  counter("expired_loads_total", "Loads left out because they had expired."),
		Failures: counter("failures_total", "Attempts to change the table that failed."),
		Stopped:  with.NewGauge(prometheus.GaugeOpts(options("stopped", "1 while the table needs a person, as the log explains."))),
	}
}
