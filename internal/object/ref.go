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
	// Null asks for the version "null", which is from before versioning was on. It can be overwritten, so it has no Version.
	Null bool
}

func (r Ref) versionID() *string {
	if r.Null {
		return new("null")
	}
	return optional(r.Version)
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
	// Size is 0 only for an empty object. A Reader's is exactly what it will give; from Stat or List it may be the compressed size.
	Size int64
}

// describe gives an ETag one spelling, since a store that decompresses marks it weak in some answers only.
func describe(ref Ref, etag, version *string, size *int64) Info {
	quoted := strings.TrimPrefix(aws.ToString(etag), "W/")
	ref.ETag = strings.Trim(quoted, `"`)
	ref.Version = aws.ToString(version)
	if ref.Version == "null" {
		ref.Version = ""
	}
	return Info{ref, aws.ToInt64(size)}
}
