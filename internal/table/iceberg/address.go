package iceberg

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"

	ice "github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/glue"
	_ "github.com/apache/iceberg-go/catalog/rest" // registers itself
	sqlcatalog "github.com/apache/iceberg-go/catalog/sql"
	iceio "github.com/apache/iceberg-go/io"
	_ "github.com/apache/iceberg-go/io/gocloud/s3" // serves s3://
	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go/logging"
	"github.com/jackc/pgx/v5/stdlib"

	"arrowfeed/internal/config"
	"arrowfeed/internal/table/postgres"
)

const (
	// catalogNameKey tells apart the SQL catalogs that share a database.
	catalogNameKey     = "catalog-name"
	defaultCatalogName = "default"
	warehouseKey       = "warehouse"
	createTablesKey    = "init_catalog_tables"
)

// address says how to reach a catalog.
type address struct {
	kind       catalog.Type
	properties ice.Properties
	db         *sql.DB // of an SQL catalog
	secrets    secrets
}

// errAddress leaves out the parser's reason, which would quote the password.
var errAddress = errors.New("the catalog's address cannot be read; check its form and its parameters, and percent-encode the password")

func parseAddress(to config.Table, store config.S3) (a address, err error) {
	uri := strings.TrimPrefix(to.To, config.IcebergPrefix)
	parsed, err := url.Parse(uri)
	if err != nil {
		return a, errAddress
	}
	a.properties = propertiesOf(to, store)
	a.secrets = secretsIn(parsed, a.properties)
	switch parsed.Scheme {
	case "http", "https":
		a.kind = catalog.REST
		a.properties["uri"] = uri
		return a, nil
	case "glue":
		a.kind = catalog.Glue
		if region := cmp.Or(parsed.Host, a.properties[glue.Region], store.Region); region != "" {
			a.properties[glue.Region] = region
		}
	default:
		a.kind = catalog.SQL
		if a.db, err = openDatabase(uri); err != nil {
			return a, err
		}
	}
	if warehouse := a.properties[warehouseKey]; warehouse != "" && !strings.HasPrefix(warehouse, "s3://") {
		return a, errors.New("the warehouse is not in S3; give it as s3://BUCKET/PREFIX")
	}
	return a, nil
}

func propertiesOf(to config.Table, store config.S3) ice.Properties {
	properties := ice.Properties{}
	for _, property := range to.Properties {
		name, value, _ := strings.Cut(property, "=")
		properties[name] = value
	}
	setDefault := func(name, value string) {
		if _, given := properties[name]; !given && value != "" {
			properties[name] = value
		}
	}
	if _, otherStore := properties[iceio.S3EndpointURL]; !otherStore {
		setDefault(iceio.S3EndpointURL, store.Endpoint)
		setDefault(iceio.S3ForceVirtualAddressing, strconv.FormatBool(!store.PathStyle))
	}
	setDefault(iceio.S3Region, store.Region)
	setDefault(warehouseKey, to.Warehouse)
	return properties
}

func openDatabase(uri string) (*sql.DB, error) {
	settings, err := postgres.ParseAddress(uri)
	if err != nil {
		return nil, err
	}
	return stdlib.OpenDB(*settings), nil
}

func loadSDK(ctx context.Context, store config.S3) (aws.Config, error) {
	options := []func(*awsconfig.LoadOptions) error{
		awsconfig.WithDefaultRegion("us-east-1"),
		awsconfig.WithRegion(store.Region),
		awsconfig.WithLogger(logging.Nop{}),
		awsconfig.WithHTTPClient(awshttp.NewBuildableClient().WithReadTimeout(max(store.StallTimeout, patience))),
	}
	if store.CA != "" {
		roots, err := os.ReadFile(store.CA)
		if err != nil {
			return aws.Config{}, fmt.Errorf("s3.ca: %w", err)
		}
		options = append(options, awsconfig.WithCustomCABundle(bytes.NewReader(roots)))
	}
	sdk, err := awsconfig.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return sdk, fmt.Errorf("cannot set up the S3 client: %w", err)
	}
	// The library makes a client for each step. Unless this is frozen, each has connections of its own.
	if client, ok := sdk.HTTPClient.(*awshttp.BuildableClient); ok {
		sdk.HTTPClient = client.Freeze()
	}
	return sdk, nil
}

func (a address) connect(ctx context.Context) (catalog.Catalog, error) {
	name := a.properties.Get(catalogNameKey, defaultCatalogName)
	if a.kind != catalog.SQL {
		a.properties["type"] = string(a.kind)
		opened, err := catalog.Load(ctx, name, a.properties)
		if err != nil {
			return nil, err
		}
		return opened, nil
	}
	if err := a.createCatalogTables(ctx); err != nil {
		return nil, err
	}
	a.properties[createTablesKey] = "false"
	opened, err := sqlcatalog.NewCatalog(name, a.db, sqlcatalog.Postgres, a.properties)
	if err != nil {
		return nil, err
	}
	return opened, nil
}

// createCatalogTables asks first, since CREATE TABLE IF NOT EXISTS needs a right to create, and fails in a race.
func (a address) createCatalogTables(ctx context.Context) error {
	const (
		ask  = "select to_regclass('iceberg_tables') is not null and to_regclass('iceberg_namespace_properties') is not null"
		lock = "select pg_advisory_xact_lock(hashtext('iceberg_tables'))"
	)
	var exist bool
	if err := a.db.QueryRowContext(ctx, ask).Scan(&exist); err != nil || exist {
		return err
	}
	turn, err := a.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = turn.Rollback() }() // it holds only the lock
	if _, err := turn.ExecContext(ctx, lock); err != nil {
		return err
	}
	_, err = sqlcatalog.NewCatalog("", a.db, sqlcatalog.Postgres, nil)
	return err
}
