// Package awsglue reads the registries of the AWS Glue Schema Registry. It has no operation that writes.
package awsglue

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/smithy-go/aws-http-auth/credentials"
	"github.com/aws/smithy-go/aws-http-auth/sigv4"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

const (
	// A throttled request is sent up to maxAttempts times, and one that the service fails
	// maxFaults times. The wait between two attempts doubles from firstBackoff.
	maxAttempts  = 10
	maxFaults    = 3
	firstBackoff = 100 * time.Millisecond

	requestTimeout = time.Minute
	maxAnswerBytes = 64 << 20
)

// Client is a connection to Glue in one region. It is safe for concurrent use.
type Client struct {
	endpoint, region string
	key              credentials.Credentials
	http             *http.Client
}

// New takes the key and the region from AWS's variables, which getenv reads. An empty endpoint
// stands for the region's own. It sends nothing yet.
func New(endpoint string, getenv func(string) string) (*Client, error) {
	variable := func(name string) string { return strings.TrimSpace(getenv(name)) }
	key := credentials.Credentials{
		AccessKeyID:     variable("AWS_ACCESS_KEY_ID"),
		SecretAccessKey: variable("AWS_SECRET_ACCESS_KEY"),
		SessionToken:    variable("AWS_SESSION_TOKEN"),
	}
	if key.AccessKeyID == "" || key.SecretAccessKey == "" {
		return nil, errors.New("set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; " +
			"for a profile or a role, `aws configure export-credentials --format env` prints them")
	}
	region := strings.ToLower(cmp.Or(variable("AWS_REGION"), variable("AWS_DEFAULT_REGION")))
	if region == "" || strings.Trim(region, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		return nil, errors.New("set AWS_REGION to the registry's region, such as eu-west-1")
	}
	address, err := url.Parse(cmp.Or(endpoint, endpointOf(region)))
	if err != nil || address.Host == "" || address.User != nil || address.Scheme != "https" && address.Scheme != "http" {
		return nil, errors.New("the endpoint is malformed; write it like https://glue.eu-west-1.amazonaws.com")
	}
	// A redirect would take the session token to another host.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{
		endpoint: strings.TrimRight(address.String(), "/"),
		region:   region,
		key:      key,
		http:     &http.Client{Timeout: requestTimeout, CheckRedirect: stay},
	}, nil
}

func endpointOf(region string) string {
	if strings.HasPrefix(region, "cn-") {
		return "https://glue." + region + ".amazonaws.com.cn"
	}
	return "https://glue." + region + ".amazonaws.com"
}

// Endpoint is the address that requests go to.
func (c *Client) Endpoint() string { return c.endpoint }

// call sends an operation, again after a wait if it is throttled, and reads the answer.
func call[A any](ctx context.Context, c *Client, operation string, input request) (answer A, err error) {
	body, err := api.Marshal(input)
	if err != nil {
		return answer, err
	}
	data, err := c.sendPatiently(ctx, operation, body)
	if err != nil {
		return answer, fmt.Errorf("%s: %w", operation, err)
	}
	if err := api.Unmarshal(data, &answer); err != nil {
		return answer, fmt.Errorf("the answer to %s cannot be read (%w); check that the endpoint is Glue's", operation, err)
	}
	return answer, nil
}

func (c *Client) sendPatiently(ctx context.Context, operation string, body []byte) ([]byte, error) {
	for attempt := 1; ; attempt++ {
		data, err := c.send(ctx, operation, body)
		refusal, refused := errors.AsType[*exception](err)
		if !refused || attempt >= refusal.attempts() {
			return data, err
		}
		// The random half keeps requests that were throttled together from returning together.
		half := firstBackoff << (attempt - 1) / 2
		select {
		case <-time.After(half + rand.N(half)):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *Client) send(ctx context.Context, operation string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint+"/", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-amz-json-1.1")
	request.Header.Set("X-Amz-Target", "AWSGlue."+operation)
	request.Header.Set("User-Agent", api.OwnUserAgent)
	hash := sha256.Sum256(body)
	signing := sigv4.SignRequestInput{Request: request, PayloadHash: hash[:], Credentials: c.key, Service: "glue", Region: c.region}
	if err := sigv4.New().SignRequest(&signing); err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("there is no answer (%w); check the region and the endpoint", err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	if err != nil || response.StatusCode == http.StatusOK {
		return data, err
	}
	refusal := &exception{status: response.StatusCode}
	_ = api.Unmarshal(data, refusal) // A proxy may have answered, and then the status is all there is.
	refusal.Type = refusal.Type[strings.LastIndexByte(refusal.Type, '#')+1:]
	return nil, refusal
}

// exception is an answer that is no success.
type exception struct {
	Type string `json:"__type"`
	// Glue itself writes the member in upper case, and AWS's front end in lower case.
	Message      string `json:"Message"`
	LowerMessage string `json:"message"`

	status int
}

func (e *exception) isThrottling() bool {
	return e.Type == "ThrottlingException" || e.status == http.StatusTooManyRequests
}

// attempts is how often a request with this answer is worth sending.
func (e *exception) attempts() int {
	switch {
	case e.isThrottling():
		return maxAttempts
	case e.status >= http.StatusInternalServerError, e.Type == "OperationTimeoutException":
		return maxFaults
	default:
		return 1
	}
}

func (e *exception) Error() string {
	cause := fmt.Sprintf("the answer is %d %s", e.status, http.StatusText(e.status))
	if e.Type != "" {
		cause = fmt.Sprintf("%.80s (%s)", e.Type, phrase.Clip(cmp.Or(e.Message, e.LowerMessage), 500))
	}
	switch {
	case e.attempts() > 1:
		return cause + "; run the command again later"
	case e.Type == "":
		return cause + "; check that the endpoint is Glue's"
	case e.Type == "AccessDeniedException":
		return cause + "; allow the key that operation"
	case e.Type == "EntityNotFoundException":
		return cause + "; check the name and the region, or if it has just been deleted, run the command again"
	case e.Type == "ExpiredTokenException", e.Type == "UnrecognizedClientException", e.Type == "InvalidSignatureException":
		return cause + "; export fresh credentials, with AWS_SESSION_TOKEN if they are temporary"
	default:
		return cause
	}
}
