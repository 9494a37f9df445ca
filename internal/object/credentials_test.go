package object

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"arrowfeed/internal/retry"
)

// refusing answers every request with an error, which HEAD gets without its code.
func refusing(t *testing.T, status int, code string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestFailuresOfCredentialsAndKeysAreOutages(t *testing.T) {
	token := filepath.Join(t.TempDir(), "token")
	if err := os.WriteFile(token, []byte("token"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, tt := range []struct {
		code         string
		status       int
		byRole, wait bool
	}{
		{"AccessDenied", http.StatusForbidden, true, true},
		{"ExpiredToken", http.StatusBadRequest, false, true},
		{"KMS.ThrottlingException", http.StatusBadRequest, false, true},
		{"InvalidArgument", http.StatusBadRequest, false, false},
	} {
		t.Run(tt.code, func(t *testing.T) {
			endpoint := refusing(t, tt.status, tt.code)
			environment := map[string]string{
				"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_PROFILE": "",
				"AWS_ENDPOINT_URL_STS": endpoint, "AWS_ROLE_ARN": "arn:aws:iam::111111111111:role/tests", "AWS_WEB_IDENTITY_TOKEN_FILE": token,
				"AWS_ACCESS_KEY_ID": "tests", "AWS_SECRET_ACCESS_KEY": "tests",
			}
			if tt.byRole {
				environment["AWS_ACCESS_KEY_ID"], environment["AWS_SECRET_ACCESS_KEY"] = "", ""
			}
			for name, value := range environment {
				t.Setenv(name, value)
			}
			options := Options{Endpoint: endpoint, Region: "us-east-1", PathStyle: true, StallTimeout: 5 * time.Second}
			store, err := NewStore(t.Context(), options, &retry.Waiter{Patience: 1}, 0)
			if err != nil {
				t.Fatal(err)
			}
			_, err = store.Stat(t.Context(), Ref{Bucket: "b", Key: "a"})
			if errors.Is(err, retry.ErrGaveUp) != tt.wait || errors.Is(err, ErrRefused) == tt.wait {
				t.Errorf("got %v", err)
			}
		})
	}
}
