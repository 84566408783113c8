-- Checking this key for each row took two fifths of the time to store a verdict. The one statement that writes these
-- rows follows the insert of their check, in the same transaction. A trigger deletes them with it.
ALTER TABLE store.check_result DROP CONSTRAINT check_result_check_id_fkey;

CREATE FUNCTION store.delete_check_results() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM store.check_result WHERE check_id = OLD.id;
    RETURN NULL;
END
$$;

CREATE TRIGGER check_deleted AFTER DELETE ON store.check
FOR EACH ROW EXECUTE FUNCTION store.delete_check_results();
