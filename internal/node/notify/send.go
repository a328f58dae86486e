package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry/webhook"
)

const (
	// answerTimeout bounds one attempt, from connecting to the end of the answer.
	answerTimeout = 15 * time.Second
	// maxAnswerBytes is how much of an answer's headers, and of its body, is read.
	maxAnswerBytes = 64 << 10
	longestPause   = 5 * time.Minute
)

// message is one request to a receiver.
type message struct {
	// id stays the same when the message is sent again.
	id   string
	body string
}

// newClient makes a client that reaches only the allowed hosts. It follows no redirect and
// uses no proxy, because either would take a message past that check.
func newClient(hosts Hosts) *http.Client {
	return &http.Client{
		Timeout:       answerTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext:            hosts.dial,
			TLSHandshakeTimeout:    answerTimeout,
			IdleConnTimeout:        time.Minute,
			MaxResponseHeaderBytes: maxAnswerBytes,
		},
	}
}

// send makes one attempt. Its error may be logged and shown: it quotes nothing of the
// answer, and of the URL only the host. retryAfter is the pause that the receiver asks for, or 0.
func send(ctx context.Context, client *http.Client, target webhook.Target, m message) (retryAfter time.Duration, err error) {
	request, err := signedRequest(ctx, target, m)
	if err != nil {
		return 0, errors.New("the URL or the secret cannot be used; set both again")
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, withoutSecrets(err)
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswerBytes) // Reading it lets the connection be used again.

	status := fmt.Sprintf("%d %s", response.StatusCode, http.StatusText(response.StatusCode))
	switch response.StatusCode / 100 {
	case 2:
		return 0, nil
	case 3:
		return 0, fmt.Errorf("the receiver answered %s, and redirects are not followed; give the webhook the final URL", status)
	default:
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
		return time.Duration(seconds) * time.Second, fmt.Errorf("the receiver answered %s", status)
	}
}

func signedRequest(ctx context.Context, target webhook.Target, m message) (*http.Request, error) {
	signer, err := standardwebhooks.NewWebhook(target.Secret)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	body := []byte(m.body)
	signature, err := signer.Sign(m.id, now, body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "schema-registry-webhook")
	request.Header.Set(standardwebhooks.HeaderWebhookID, m.id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	if target.Token != "" {
		request.Header.Set("Authorization", "Bearer "+target.Token)
	}
	return request, nil
}

// withoutSecrets keeps only those causes of a failed request whose text is known to be harmless.
// The others quote the URL, or whatever the other side sent.
func withoutSecrets(err error) error {
	if refusal, ok := errors.AsType[*errcode.Error](err); ok {
		return refusal
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return untrusted
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return failure
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return fmt.Errorf("the receiver did not answer within %v", answerTimeout)
	}
	return errors.New("the receiver hung up, or does not speak the URL's protocol")
}

// backoff is the pause after some failures in a row. It doubles with each, and up to a fifth
// is taken off at random, so that the webhooks of one receiver do not all come back at once.
func backoff(first time.Duration, failures int, retryAfter time.Duration) time.Duration {
	pause := min(first<<min(failures-1, 20), longestPause)
	pause -= rand.N(pause / 5)
	return min(max(pause, retryAfter), longestPause)
}

// sleep reports false if the context ends first.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}
