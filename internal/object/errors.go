package object

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"arrowfeed/internal/retry"
)

// The answers that waiting does not cure. Anything else is an outage.
var (
	ErrNotFound = errors.New("the object was not found")
	ErrRefused  = errors.New("S3 refused the request")
	ErrChanged  = errors.New("the object was overwritten while it was being read")
)

// errNoRanges stays inside the package, which reads such an object in another way.
var errNoRanges = errors.New("S3 did not serve the range")

// errNoBucket is a kind of ErrNotFound.
var errNoBucket = fmt.Errorf("%w, nor its bucket", ErrNotFound)

// errBadRequest is a kind of ErrRefused.
var errBadRequest = fmt.Errorf("%w", ErrRefused)

func classify(err error) error {
	if refused := refusal(err); refused != nil {
		return retry.Final(refused)
	}
	return err
}

// refusal goes by the HTTP status, because an answer to HEAD has no error code.
func refusal(err error) error {
	response, answered := errors.AsType[*smithyhttp.ResponseError](err)
	if !answered {
		return nil
	}
	status := response.HTTPStatusCode()
	var code string
	if detail, ok := errors.AsType[smithy.APIError](err); ok {
		code = detail.ErrorCode()
	}
	answer := fmt.Sprintf("%d %.64s", status, code)
	switch {
	case isPassing(status, code):
		return nil
	case status == http.StatusRequestedRangeNotSatisfiable:
		return errNoRanges
	case code == "NoSuchBucket":
		return fmt.Errorf("%w (%s); check the bucket", errNoBucket, answer)
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed: // the latter for a delete marker
		return fmt.Errorf("%w (%s); check the bucket and the key, or upload it again", ErrNotFound, answer)
	case code == "InvalidObjectState":
		return fmt.Errorf("%w (%s): the object is archived; restore it", ErrRefused, answer)
	case status == http.StatusBadRequest:
		return fmt.Errorf("%w (%s); check s3.endpoint, s3.region and s3.path_style", errBadRequest, answer)
	case status == http.StatusForbidden, status == http.StatusUnauthorized:
		return fmt.Errorf("%w (%s): access is denied; check the credentials, and grant s3:GetObject, s3:GetObjectVersion and s3:ListBucket", ErrRefused, answer)
	}
	return fmt.Errorf("%w (%s); check s3.endpoint, s3.region and s3.path_style", ErrRefused, answer)
}

// isPassing reports whether the same request may well succeed later.
func isPassing(status int, code string) bool {
	switch code {
	case "RequestTimeout", "ExpiredToken", "TokenRefreshRequired", "RequestTimeTooSkewed":
		return true
	}
	brokeOff := status < 300
	serverFault := status >= 500 && status != http.StatusNotImplemented
	busy := status == http.StatusRequestTimeout || status == http.StatusTooManyRequests
	keyService := strings.HasPrefix(code, "KMS.")
	return keyService || brokeOff || serverFault || busy
}

// UnavailableError says that an object cannot be read now, and should be tried later without holding a slot.
type UnavailableError struct {
	Cause error
	// Alone is how long the object has kept failing while others of its bucket were served. It is 0 in an outage.
	Alone time.Duration
}

func (e *UnavailableError) Error() string { return e.Cause.Error() }
