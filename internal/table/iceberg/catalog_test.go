package iceberg

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	ice "github.com/apache/iceberg-go"
	icetable "github.com/apache/iceberg-go/table"

	"arrowfeed/internal/testbed"
)

const catalogToken = "token-for-tests"

// restCatalog serves one table by Iceberg's REST protocol.
type restCatalog struct {
	URL string

	mu       sync.Mutex
	metadata icetable.Metadata
	commits  int
	// loseAnswer fails the next commit after making it, and stayDown all that follows.
	loseAnswer, stayDown, down bool
}

func newRESTCatalog(t *testing.T) *restCatalog {
	c := &restCatalog{}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /v1/config", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, `{"defaults":{},"overrides":{}}`) })
	routes.HandleFunc("GET /v1/namespaces/default", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, `{"namespace":["default"]}`) })
	routes.HandleFunc("GET /v1/namespaces/default/tables/f", func(w http.ResponseWriter, _ *http.Request) { c.describe(w) })
	routes.HandleFunc("POST /v1/namespaces/default/tables", c.create)
	routes.HandleFunc("POST /v1/namespaces/default/tables/f", c.commit)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		defer c.mu.Unlock()
		switch login := r.Header.Get("Authorization"); {
		case c.down:
			fail(w, http.StatusServiceUnavailable, "ServiceUnavailableException", "down")
		case login != "Bearer "+catalogToken:
			fail(w, http.StatusUnauthorized, "NotAuthorizedException", "who is "+login)
		default:
			routes.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	c.URL = server.URL
	return c
}

func (c *restCatalog) set(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func fail(w http.ResponseWriter, status int, kind, message string) {
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `{"error":{"type":%q,"message":%q,"code":%d}}`, kind, message, status)
}

const tableLocation = "s3://" + testbed.Warehouse + "/f"

func (c *restCatalog) describe(w http.ResponseWriter) {
	if c.metadata == nil {
		fail(w, http.StatusNotFound, "NoSuchTableException", "no table")
		return
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"metadata": c.metadata, "metadata-location": fmt.Sprint(tableLocation, "/metadata/", c.commits, ".json")})
}

func (c *restCatalog) create(w http.ResponseWriter, r *http.Request) {
	if c.metadata != nil {
		fail(w, http.StatusConflict, "AlreadyExistsException", "it exists")
		return
	}
	var request struct {
		Schema     *ice.Schema
		Properties ice.Properties
	}
	err := json.NewDecoder(r.Body).Decode(&request)
	if err == nil {
		c.metadata, err = icetable.NewMetadata(request.Schema, ice.UnpartitionedSpec, icetable.UnsortedSortOrder, tableLocation, request.Properties)
	}
	if err != nil {
		fail(w, http.StatusBadRequest, "BadRequestException", err.Error())
		return
	}
	c.describe(w)
}

func (c *restCatalog) commit(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Requirements icetable.Requirements
		Updates      icetable.Updates
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		fail(w, http.StatusBadRequest, "BadRequestException", err.Error())
		return
	}
	for _, requirement := range request.Requirements {
		if err := requirement.Validate(c.metadata); err != nil {
			fail(w, http.StatusConflict, "CommitFailedException", err.Error())
			return
		}
	}
	next, err := icetable.UpdateTableMetadata(c.metadata, request.Updates, "")
	if err != nil {
		fail(w, http.StatusBadRequest, "BadRequestException", err.Error())
		return
	}
	c.metadata = next
	c.commits++
	if c.loseAnswer {
		c.loseAnswer, c.down = false, c.stayDown
		fail(w, http.StatusGatewayTimeout, "CommitStateUnknownException", "no answer")
		return
	}
	c.describe(w)
}
