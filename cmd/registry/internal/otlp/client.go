// Package otlp sends spans to an OTLP/HTTP receiver, as the standard variables say.
//
// It stands in for OpenTelemetry's otlptracehttp, which links all of gRPC although it
// speaks only HTTP. Sampling, batching and encoding are still OpenTelemetry's.
package otlp

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"

	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

// firstPause is the wait before the first retry. It doubles with each further one.
const firstPause = 500 * time.Millisecond

// passingStatuses lists the answers after which OTLP lets a client try again.
var passingStatuses = []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}

// Client is an otlptrace.Client.
type Client struct {
	url     string
	header  http.Header
	gzip    bool
	timeout time.Duration
	web     *http.Client
}

// Start does nothing, since connections are made when they are needed.
func (*Client) Start(context.Context) error { return nil }

// Stop closes the connections.
func (c *Client) Stop(context.Context) error {
	c.web.CloseIdleConnections()
	return nil
}

// UploadTraces sends a batch. It tries again, until the timeout, while the receiver is away or busy.
func (c *Client) UploadTraces(ctx context.Context, spans []*tracepb.ResourceSpans) error {
	body, err := c.encode(spans)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	for pause := firstPause; ; pause *= 2 {
		err := c.post(ctx, body)
		passing, ok := errors.AsType[passingError](err)
		if !ok {
			return err
		}
		select {
		case <-time.After(max(pause, passing.retryAfter)):
		case <-ctx.Done():
			return err
		}
	}
}

// encode makes an ExportTraceServiceRequest. OTLP gives TracesData the same encoding, and its package needs no gRPC.
func (c *Client) encode(spans []*tracepb.ResourceSpans) ([]byte, error) {
	body, err := proto.Marshal(&tracepb.TracesData{ResourceSpans: spans})
	if err != nil || !c.gzip {
		return body, err
	}
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, err = writer.Write(body)
	err = errors.Join(err, writer.Close())
	return compressed.Bytes(), err
}

// passingError is a failure that a later try may not meet.
type passingError struct {
	error
	retryAfter time.Duration
}

func (c *Client) post(ctx context.Context, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = c.header.Clone()
	request.Header.Set("Content-Type", "application/x-protobuf")
	if c.gzip {
		request.Header.Set("Content-Encoding", "gzip")
	}
	response, err := c.web.Do(request)
	if err != nil {
		return passingError{error: err}
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // A connection is reused only once its answer is read.
	if response.StatusCode/100 == 2 {
		return nil
	}
	err = fmt.Errorf("the receiver at %s answered %s", request.URL.Host, response.Status)
	if !slices.Contains(passingStatuses, response.StatusCode) {
		return err
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return passingError{error: err, retryAfter: time.Duration(seconds) * time.Second}
}
