package harness

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

// Receiver accepts the messages of webhooks on a loopback address.
type Receiver struct {
	URL      string
	messages chan Message
}

// Message is one request to a [Receiver].
type Message struct {
	ID, Body string
}

// NewReceiver starts a receiver that lasts as long as the test.
func NewReceiver(t testing.TB) *Receiver {
	r := &Receiver{messages: make(chan Message, 10_000)}
	web := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		if body, err := io.ReadAll(request.Body); err == nil {
			r.messages <- Message{ID: request.Header.Get("Webhook-Id"), Body: string(body)}
		}
	}))
	t.Cleanup(web.Close)
	r.URL = web.URL
	return r
}

// Next waits for a message.
func (r *Receiver) Next(t testing.TB) Message {
	t.Helper()
	select {
	case m := <-r.messages:
		return m
	case <-time.After(time.Minute):
		t.Fatal("no message came")
		return Message{}
	}
}
