package iceberg

import (
	"cmp"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	ice "github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/rest"
	iceio "github.com/apache/iceberg-go/io"
	"github.com/aws/aws-sdk-go-v2/aws"
	awsretry "github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/jackc/pgx/v5/pgconn"

	"arrowfeed/internal/table"
)

// explain tells refusals from outages, and hides secrets.
func (a address) explain(err error) error {
	if _, refused := errors.AsType[table.Refusal](err); refused || err == nil || errors.Is(err, table.ErrMoved) {
		return err
	}
	text := a.secrets.hide(err.Error())
	if cure := cureFor(err); cure != "" {
		return table.Refuse("%s; %s", text, cure)
	}
	return errors.New(text)
}

// cureFor returns "" for what waiting may cure.
func cureFor(err error) string {
	isAny := func(kinds ...error) bool {
		return slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
	}
	switch {
	case isAny(rest.ErrUnauthorized, rest.ErrForbidden), strings.Contains(err.Error(), "invalid_client"):
		return "check the catalog's `credential` or `token` property, and its grants"
	case isAny(rest.ErrBadRequest, catalog.ErrInvalidIdentifier, catalog.ErrViewAlreadyExists):
		return "check the table's name, the warehouse and the catalog's properties"
	case strings.HasSuffix(err.Error(), "is not an iceberg table"): // from Glue, in no other form
		return "name another table"
	case isAny(iceio.ErrIOSchemeNotFound):
		return "only tables in S3 can be synced"
	case isAny(fs.ErrNotExist):
		return "a file of the table is missing, so restore it, or drop the table and it is built again"
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return cureForDatabase(failure.Code)
	}
	if response, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && isLasting(response.HTTPStatusCode(), err) {
		return "check the warehouse, the `s3` settings, and that the credentials may get, put, list and delete there"
	}
	return ""
}

func cureForDatabase(code string) string {
	const badLogin, noDatabase, noSchema, noPrivilege = "28", "3D000", "3F000", "42501"
	switch {
	case strings.HasPrefix(code, badLogin), code == noDatabase, code == noSchema:
		return "check the user, the password and the database in the catalog's address"
	case code == noPrivilege:
		return "let the user read and write iceberg_tables and iceberg_namespace_properties, or create them"
	}
	return ""
}

func isLasting(status int, err error) bool {
	if detail, ok := errors.AsType[smithy.APIError](err); ok {
		passing := []string{"ExpiredToken", "ExpiredTokenException", "RequestTimeTooSkewed", "ConcurrentModificationException", "NoSuchUpload"}
		if slices.Contains(passing, detail.ErrorCode()) {
			return false
		}
	}
	retryable := awsretry.IsErrorRetryables(awsretry.DefaultRetryables).IsErrorRetryable(err) == aws.TrueTernary
	busy := status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status == http.StatusConflict
	return status >= 300 && status < 500 && !busy && !retryable
}

// secrets are texts that a server or a library might repeat in an error, longest first.
type secrets []string

var secretName = regexp.MustCompile(`(?i)token|credential|secret|password|key$|^header\.|proxy`)

func secretsIn(uri *url.URL, properties ice.Properties) secrets {
	password, _ := uri.User.Password()
	found := secrets{password, url.QueryEscape(password)}
	add := func(name, value string) {
		if secretName.MatchString(name) {
			lastPart := value[strings.LastIndexAny(value, ": ")+1:] // of ID:SECRET, or Bearer TOKEN
			found = append(found, value, url.QueryEscape(value), lastPart)
		}
	}
	for name, value := range properties {
		add(name, value)
	}
	for name, values := range uri.Query() {
		add(name, values[0])
	}
	slices.SortFunc(found, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return slices.DeleteFunc(found, func(secret string) bool { return secret == "" })
}

func (s secrets) hide(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, "***")
	}
	return text
}
