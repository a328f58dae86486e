package kafka

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

const retryPause = 100 * time.Millisecond

var errNoProgress = errors.New("the broker sends no more records")

// retry repeats an attempt through passing trouble, such as a change of leader, until the
// cluster's timeout. An error gets advice on what to check.
func retry[T any](ctx context.Context, c *Cluster, attempt func(context.Context) (T, error)) (T, error) {
	bounded, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	var cause error
	for {
		result, err := attempt(bounded)
		if err == nil {
			return result, nil
		}
		if cause == nil || bounded.Err() == nil {
			cause = err // An earlier failure says more than the deadline does.
		}
		if isPassing(err) {
			select {
			case <-time.After(retryPause):
				continue
			case <-bounded.Done():
			}
		}
		if ctx.Err() != nil {
			return result, ctx.Err()
		}
		return result, c.advise(cause)
	}
}

func isPassing(err error) bool {
	return errors.Is(err, errNoProgress) || kerr.IsRetriable(err) || kgo.IsRetryableBrokerErr(err)
}

// advise adds the next step to an error.
func (c *Cluster) advise(err error) error {
	const connection = "check the brokers' addresses and those that they advertise, --kafka-tls, --kafka-ca-cert and --kafka-sasl"
	switch {
	case errors.Is(err, ErrNoTopic):
		return err
	case errors.Is(err, kerr.TopicAuthorizationFailed):
		return fmt.Errorf("%w; the login needs Describe and Read on the topic", err)
	case errors.Is(err, kerr.SaslAuthenticationFailed), errors.Is(err, kerr.UnsupportedSaslMechanism):
		return fmt.Errorf("%w; check --kafka-sasl, the user and the password", err)
	case errors.Is(err, kerr.OffsetOutOfRange):
		return fmt.Errorf("%w; Kafka has dropped those records meanwhile, so run the command again", err)
	case errors.Is(err, errNoProgress), kerr.IsRetriable(err):
		return fmt.Errorf("%w; this lasted for %s, so check the cluster or raise --kafka-timeout", err, c.timeout)
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("no answer within %s; %s", c.timeout, connection)
	default:
		return fmt.Errorf("%w; %s", err, connection)
	}
}
