package testbed

import (
	"fmt"
	"os/exec"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

var buildIceberg = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-o", buildDir, "arrowfeed/cmd/worker-iceberg").CombinedOutput()
})

// BuildIceberg compiles worker-iceberg once, and puts it where the worker of Build finds it.
func BuildIceberg(t testing.TB) {
	t.Helper()
	if output, err := buildIceberg(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
}

const (
	// MinIOUser is the access key that a Bed's commands have. Its secret is SecretKey.
	MinIOUser = "operator"
	// Warehouse is the bucket of a MinIO.
	Warehouse = "warehouse"
)

// MinIO is a server of one test's own, which sends no notifications.
type MinIO struct {
	URL    string
	t      testing.TB
	client *s3.Client
}

// NewMinIO starts a server, or skips the test if MinIO is not installed.
func NewMinIO(t testing.TB) *MinIO {
	t.Helper()
	address := fmt.Sprint("127.0.0.1:", FreePort(t))
	m := &MinIO{URL: "http://" + address, t: t}
	Start(t, []string{"MINIO_ROOT_USER=" + MinIOUser, "MINIO_ROOT_PASSWORD=" + SecretKey, "MINIO_BROWSER=off", "MINIO_UPDATE=off"},
		Program(t, "minio"), "server", t.TempDir(), "--address", address, "--certs-dir", t.TempDir(), "--quiet")
	m.client = s3.New(s3.Options{
		BaseEndpoint: &m.URL, UsePathStyle: true, Region: "us-east-1", Retryer: aws.NopRetryer{},
		Credentials: credentials.NewStaticCredentialsProvider(MinIOUser, SecretKey, ""),
	})
	Eventually(t, "MinIO has the bucket", func() bool {
		_, err := m.client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new(Warehouse)})
		return err == nil
	})
	return m
}

// Keys lists the objects under a prefix.
func (m *MinIO) Keys(prefix string) (keys []string) {
	m.t.Helper()
	for pages := s3.NewListObjectsV2Paginator(m.client, &s3.ListObjectsV2Input{Bucket: new(Warehouse), Prefix: &prefix}); pages.HasMorePages(); {
		page, err := pages.NextPage(m.t.Context())
		Must(m.t, err)
		for _, object := range page.Contents {
			keys = append(keys, *object.Key)
		}
	}
	return keys
}
