-- A constant of TaskShell.
ALTER TABLE profile ADD COLUMN shell TEXT NOT NULL DEFAULT 'BASH';
