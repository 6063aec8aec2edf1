-- A briefing reads only the first of these, however many rules there are.
CREATE INDEX memories_standing ON memories (project, pinned, graduated, refreshed)
WHERE state IN ('active', 'doubted') AND (pinned OR kind IN ('correction', 'preference', 'rule')
    OR graduated AND kind NOT IN ('episode', 'unfinished'));
DELETE FROM memory_cues WHERE cue = 'standing';
