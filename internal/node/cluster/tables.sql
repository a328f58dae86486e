CREATE TABLE IF NOT EXISTS registry_head (
    single   boolean PRIMARY KEY DEFAULT true CHECK (single),
    format   integer NOT NULL,
    registry text    NOT NULL,
    revision bigint  NOT NULL,
    token    bytea   NOT NULL
);

CREATE TABLE IF NOT EXISTS registry_changes (
    revision bigint  PRIMARY KEY,
    token    bytea   NOT NULL,
    change   bytea   NOT NULL,
    blobs    bytea[] NOT NULL, -- the digests that the change takes hold of
    size     bigint  NOT NULL  -- of the change and those blobs, to bound a page
);

CREATE TABLE IF NOT EXISTS registry_blobs (
    digest  bytea PRIMARY KEY,
    content bytea NOT NULL
);
