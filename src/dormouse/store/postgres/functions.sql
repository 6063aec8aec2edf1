-- SQLite's functions, as far as the store uses them.
CREATE OR REPLACE FUNCTION json_each(document text) RETURNS TABLE (key text, value text)
LANGUAGE plpgsql IMMUTABLE ROWS 10 AS $$ BEGIN
    IF left(document, 1) = '{' THEN
        RETURN QUERY SELECT * FROM json_each_text(document::json);
    ELSE
        RETURN QUERY SELECT lpad(n::text, 9, '0'), v FROM json_array_elements_text(document::json) WITH ORDINALITY a(v, n);
    END IF;
END $$;
CREATE OR REPLACE FUNCTION json_extract(document text, path jsonpath) RETURNS text LANGUAGE sql IMMUTABLE
RETURN jsonb_path_query_first(document::jsonb, path) #>> '{}';
CREATE OR REPLACE FUNCTION json_array_length(document text, path jsonpath) RETURNS integer LANGUAGE sql IMMUTABLE
RETURN jsonb_array_length(jsonb_path_query_first(document::jsonb, path));
CREATE OR REPLACE FUNCTION instr(whole text, part text) RETURNS integer LANGUAGE sql IMMUTABLE RETURN strpos(whole, part);
CREATE OR REPLACE FUNCTION substr(whole text, start bigint, length bigint) RETURNS text LANGUAGE sql IMMUTABLE
RETURN substr(whole, start::integer, length::integer);
CREATE OR REPLACE FUNCTION min(anycompatible, anycompatible) RETURNS anycompatible LANGUAGE sql IMMUTABLE
AS 'SELECT least($1, $2)';
CREATE OR REPLACE FUNCTION max(anycompatible, anycompatible) RETURNS anycompatible LANGUAGE sql IMMUTABLE
AS 'SELECT greatest($1, $2)';
CREATE SEQUENCE IF NOT EXISTS seqs;
CREATE OR REPLACE FUNCTION next_seq() RETURNS bigint LANGUAGE sql RETURN nextval('dormouse.seqs');

-- Terms and vectors are made above the store, and are taken as they are.
CREATE OR REPLACE FUNCTION as_terms(spaced text) RETURNS tsvector LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN array_to_tsvector(array_remove(string_to_array(spaced, ' '), ''));
CREATE OR REPLACE FUNCTION as_query(term text) RETURNS tsquery LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN array_to_tsvector(ARRAY[coalesce(nullif(term, ''), ' ')])::text::tsquery;
CREATE OR REPLACE FUNCTION as_vector(bytes bytea) RETURNS halfvec LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT array_agg((get_byte(bytes, n) + 128) % 256 - 128) FROM generate_series(0, length(bytes) - 1) n)::halfvec;

-- Readers take `sqlite_sequence` to say how far a table has come, so unlike a sequence it must commit with the rows.
CREATE OR REPLACE FUNCTION resume_count() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    PERFORM setval(pg_get_serial_sequence(TG_TABLE_NAME, 'seq'),
                   coalesce((SELECT seq FROM sqlite_sequence WHERE name = TG_TABLE_NAME), 0) + 1, false);
    RETURN NULL;
END $$;
CREATE OR REPLACE FUNCTION keep_count() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO sqlite_sequence SELECT TG_TABLE_NAME, max(seq) FROM added HAVING count(*) > 0
    ON CONFLICT (name) DO UPDATE SET seq = greatest(sqlite_sequence.seq, excluded.seq);
    RETURN NULL;
END $$;
CREATE OR REPLACE FUNCTION drop_page() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    DELETE FROM search_pages WHERE sort = 'events' AND number = (old.seq - 1) / 4096;
    RETURN NULL;
END $$;

-- The team's own tables.
CREATE TABLE IF NOT EXISTS tokens (
    hash text PRIMARY KEY,
    id text NOT NULL UNIQUE,
    holder text NOT NULL,
    grants text NOT NULL,
    created double precision NOT NULL,
    revoked double precision
);
CREATE TABLE IF NOT EXISTS shared (
    project text NOT NULL,
    id text NOT NULL,
    position bigint NOT NULL,  -- It grows with each change in the project, in the order of their commits.
    state text NOT NULL,
    version text NOT NULL,
    PRIMARY KEY (project, id),
    UNIQUE (project, position)
);
-- Each project in which a user has a store on the server, and whether that has work waiting.
CREATE TABLE IF NOT EXISTS spaces (
    holder text NOT NULL,
    project text NOT NULL,
    due double precision,
    PRIMARY KEY (holder, project)
);
