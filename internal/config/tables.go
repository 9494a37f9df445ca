package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"arrowfeed/internal/base/problem"
)

// Table is one that `sync` keeps equal to a feed.
type Table struct {
	Feed string `yaml:"feed"`
	// To is the address of a database or a catalog. It may hold a password, so it is never printed.
	To           string `yaml:"to"`
	Table        string `yaml:"table"`
	AllowExpired bool   `yaml:"allow_expired"`

	// The rest is for Iceberg.

	Warehouse     string         `yaml:"warehouse"`
	KeepSnapshots *time.Duration `yaml:"keep_snapshots"`
	// Properties are the catalog's, each as NAME=VALUE. They may hold secrets.
	Properties []string `yaml:"properties"`
}

// IcebergPrefix starts the address of an Iceberg catalog.
const IcebergPrefix = "iceberg+"

var tableSchemes = []string{"postgres", "postgresql", "iceberg+postgres", "iceberg+postgresql", "iceberg+http", "iceberg+https", "iceberg+glue"}

// Name is Table, or its default.
func (t Table) Name() string { return cmp.Or(t.Table, t.Feed) }

// IsIceberg tells an Iceberg table from one in PostgreSQL.
func (t Table) IsIceberg() bool { return strings.HasPrefix(t.To, IcebergPrefix) }

// Problems lists what is wrong with a table's keys.
func (t Table) Problems(c Config) problem.List {
	var v problem.List
	if _, err := c.Feed(t.Feed); err != nil {
		v.Add("feed", "%v", err)
	}
	scheme, _, _ := strings.Cut(t.To, "://")
	v.Require(slices.Contains(tableSchemes, scheme), "to",
		"is not the address of a database or a catalog; start it with postgres://, iceberg+postgres://, iceberg+https:// or iceberg+glue://")
	v.Require(!slices.Contains(strings.Split(t.Table, "."), "") || t.Table == "", "table", "%q has an empty name in it; use NAME or SCHEMA.NAME", t.Table)
	const icebergOnly = "is for Iceberg; remove it, or start the address with " + IcebergPrefix
	v.Require(t.IsIceberg() || t.Warehouse == "", "warehouse", icebergOnly)
	v.Require(t.IsIceberg() || t.KeepSnapshots == nil, "keep_snapshots", icebergOnly)
	v.Require(t.IsIceberg() || t.Properties == nil, "properties", icebergOnly)
	for i, property := range t.Properties {
		v.Require(strings.Contains(property, "="), fmt.Sprintf("properties[%d]", i), "is not of the form NAME=VALUE")
	}
	return v
}

func (v *validator) tables(c *Config) {
	for i, table := range c.Tables {
		path := fmt.Sprintf("tables[%d]", i)
		for _, p := range table.Problems(*c) {
			v.Add(path+"."+p.Key, "%s", p.Message)
		}
		taken := slices.ContainsFunc(c.Tables[:i], func(t Table) bool { return t.To == table.To && t.Name() == table.Name() })
		v.Require(!taken, path, "names the same table as an earlier entry; give it another `table`")
	}
}
