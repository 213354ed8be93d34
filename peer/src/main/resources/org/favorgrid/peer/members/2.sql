-- A restored register may list members that have been removed since. Its peer does not start until the operator has confirmed them.
ALTER TABLE lineage ADD COLUMN unconfirmed INTEGER NOT NULL DEFAULT 0;
