-- What a user's schema has in place of SQLite's virtual tables, triggers and counters. It may be run again.
CREATE TABLE IF NOT EXISTS sqlite_sequence (name text PRIMARY KEY, seq bigint NOT NULL);
CREATE TABLE IF NOT EXISTS event_words (rowid bigint PRIMARY KEY, terms tsvector NOT NULL);
CREATE INDEX IF NOT EXISTS event_words_by_term ON event_words USING gin (terms);
CREATE TABLE IF NOT EXISTS memory_words (
    rowid bigint PRIMARY KEY,
    claim text NOT NULL,
    context text NOT NULL,
    terms tsvector GENERATED ALWAYS AS (as_terms(claim || ' ' || context)) STORED,
    claimed tsvector GENERATED ALWAYS AS (as_terms(claim)) STORED
);
CREATE INDEX IF NOT EXISTS memory_words_by_term ON memory_words USING gin (terms) WITH (fastupdate = off);
ALTER TABLE event_word_vectors DROP CONSTRAINT IF EXISTS goes_with_its_vector,
    ADD CONSTRAINT goes_with_its_vector FOREIGN KEY (event) REFERENCES event_vectors (event) ON DELETE CASCADE;
CREATE OR REPLACE TRIGGER page_of_changed_event AFTER UPDATE OF target, text OR DELETE ON events
FOR EACH ROW EXECUTE FUNCTION drop_page();
DO $$ DECLARE counted text; BEGIN
    FOREACH counted IN ARRAY ARRAY['events', 'memories', 'changes', 'edits', 'event_vectors', 'memory_vectors'] LOOP
        EXECUTE format('CREATE OR REPLACE TRIGGER resume_count BEFORE INSERT ON %I EXECUTE FUNCTION resume_count()', counted);
        EXECUTE format('CREATE OR REPLACE TRIGGER keep_count AFTER INSERT ON %I REFERENCING NEW TABLE AS added
                        EXECUTE FUNCTION keep_count()', counted);
    END LOOP;
END $$;
