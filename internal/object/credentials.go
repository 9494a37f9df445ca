package object

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// opaqueCredentials keeps an answer of STS or of instance metadata from being taken for S3's, about an object.
type opaqueCredentials struct{ aws.CredentialsProvider }

func (c opaqueCredentials) Retrieve(ctx context.Context) (aws.Credentials, error) {
	credentials, err := c.CredentialsProvider.Retrieve(ctx)
	if err != nil {
		return credentials, fmt.Errorf("cannot get AWS credentials: %s", err.Error())
	}
	return credentials, nil
}
