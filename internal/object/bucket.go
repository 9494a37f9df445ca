package object

import (
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// BucketOptions are what requests to one bucket need.
type BucketOptions struct {
	// Region is learned from S3 if it is left out.
	Region        string
	RequesterPays bool
	// CustomerKey is that of SSE-C, in base64.
	CustomerKey string
}

// buckets knows how to address each bucket.
type buckets struct {
	options map[string]BucketOptions
	// regions has those that S3 has named.
	regions sync.Map
}

// send makes a request about a bucket, and again if the answer is that the bucket is in another region.
func send[In, Out any](ctx context.Context, b *buckets, bucket string, operation func(context.Context, In, ...func(*s3.Options)) (Out, error), input In) (Out, error) {
	var asked string
	address := func(o *s3.Options) {
		b.address(bucket, o)
		asked = o.Region
	}
	answer, err := operation(ctx, input, address)
	if refusal, answered := errors.AsType[*smithyhttp.ResponseError](err); answered && b.options[bucket].Region == "" {
		if region := refusal.Response.Header.Get("X-Amz-Bucket-Region"); region != "" && region != asked {
			b.regions.Store(bucket, region)
			return operation(ctx, input, address)
		}
	}
	return answer, err
}

func (b *buckets) address(bucket string, o *s3.Options) {
	own := b.options[bucket]
	if learned, known := b.regions.Load(bucket); known {
		own.Region = learned.(string)
	}
	o.Region = cmp.Or(own.Region, o.Region)
	if own.RequesterPays {
		o.APIOptions = append(o.APIOptions, smithyhttp.SetHeaderValue("X-Amz-Request-Payer", "requester"))
	}
}

// customerKey is the three values that a read of an object under SSE-C has. They are nil for any other.
func (b *buckets) customerKey(bucket string) (algorithm, key, digest *string) {
	encoded := b.options[bucket].CustomerKey
	if encoded == "" {
		return nil, nil, nil
	}
	raw, _ := base64.StdEncoding.DecodeString(encoded) // the configuration has checked it
	sum := md5.Sum(raw)
	return new("AES256"), &encoded, new(base64.StdEncoding.EncodeToString(sum[:]))
}
