package iceberg

import (
	"context"
	"regexp"
	"strings"

	ice "github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	icetable "github.com/apache/iceberg-go/table"
	"github.com/google/uuid"

	"arrowfeed/internal/table"
)

// create makes a table with no rows and no position, so that a first change is committed as any other is.
func (t *target) create(ctx context.Context) (*icetable.Table, error) {
	ctx, cancel := context.WithTimeout(t.withSDK(ctx), patience)
	defer cancel()
	failure := t.register(ctx)
	loaded, err := t.load(ctx)
	switch {
	case loaded != nil: // whoever made it
		return loaded, nil
	case failure != nil:
		return nil, failure
	case err != nil:
		return nil, err
	}
	return nil, table.ErrMoved
}

func (t *target) register(ctx context.Context) error {
	properties := ice.Properties{
		stateKey: "{}",
		sweepKey: "[]", // no snapshot expires on account of the first commit, whose failed attempts also leave files
		icetable.MetadataDeleteAfterCommitEnabledKey: "true",
		icetable.MetadataPreviousVersionsMaxKey:      "20",
	}
	namespace, err := t.namespace(ctx)
	if err != nil {
		return err
	}
	var options []catalog.CreateTableOpt
	if t.kind != catalog.REST {
		location, err := t.location(namespace)
		if err != nil {
			return err
		}
		if t.kind == catalog.SQL {
			return t.registerByCommit(ctx, location, properties)
		}
		options = append(options, catalog.WithLocation(location))
	}
	_, err = t.catalog.CreateTable(ctx, t.name, firstSchema(), append(options, catalog.WithProperties(properties))...)
	return err
}

// registerByCommit avoids the SQL catalog's CreateTable, which deletes the metadata of a table that it has made if the database's answer is lost.
func (t *target) registerByCommit(ctx context.Context, location string, properties ice.Properties) error {
	_, _, err := t.catalog.CommitTable(ctx, t.name, []icetable.Requirement{icetable.AssertCreate()}, []icetable.Update{
		icetable.NewAssignUUIDUpdate(uuid.New()),
		icetable.NewAddSchemaUpdate(firstSchema()),
		icetable.NewSetCurrentSchemaUpdate(lastAddedSchema),
		icetable.NewSetLocationUpdate(location),
		icetable.NewSetPropertiesUpdate(properties),
	})
	return err
}

// namespace returns the properties of the table's namespace, which it creates if need be.
func (t *target) namespace(ctx context.Context) (ice.Properties, error) {
	name := catalog.NamespaceFromIdent(t.name)
	if properties, err := t.catalog.LoadNamespaceProperties(ctx, name); err == nil {
		return properties, nil
	}
	failure := t.catalog.CreateNamespace(ctx, name, ice.Properties{})
	properties, err := t.catalog.LoadNamespaceProperties(ctx, name)
	if err != nil && failure != nil {
		return nil, failure
	}
	return properties, err
}

// unsafeInPath is what readers do not agree on in a location, which is not quite a URL.
var unsafeInPath = regexp.MustCompile(`[^\w.-]`)

func (t *target) location(namespace ice.Properties) (string, error) {
	folder := func(parent, name string) string {
		return strings.TrimRight(parent, "/") + "/" + unsafeInPath.ReplaceAllString(name, "_")
	}
	parent := namespace["location"]
	if warehouse := t.properties[warehouseKey]; warehouse != "" {
		parent = folder(warehouse, strings.Join(catalog.NamespaceFromIdent(t.name), ".")+".db")
	}
	if parent == "" {
		return "", table.Refuse("there is no place for its files; pass --warehouse s3://BUCKET/PREFIX, or set `warehouse`")
	}
	return folder(parent, catalog.TableNameFromIdent(t.name)), nil
}
