package object

import (
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// Ref names an object. ETag and Version, when set, pin its content.
type Ref struct {
	Bucket, Key   string
	ETag, Version string
}

// ParseURL reads s3://bucket/key. The key is taken as it is written, and may be empty.
func ParseURL(address string) (Ref, error) {
	path, isS3 := strings.CutPrefix(address, "s3://")
	bucket, key, _ := strings.Cut(path, "/")
	if !isS3 || bucket == "" {
		return Ref{}, fmt.Errorf("%q is not of the form s3://bucket/key", address)
	}
	return Ref{Bucket: bucket, Key: key}, nil
}

// Info describes one version of an object.
type Info struct {
	Ref
	Size int64
}

func describe(ref Ref, etag, version *string, size *int64) Info {
	ref.ETag = strings.Trim(aws.ToString(etag), `"`)
	ref.Version = aws.ToString(version)
	if ref.Version == "null" {
		ref.Version = ""
	}
	return Info{ref, aws.ToInt64(size)}
}
