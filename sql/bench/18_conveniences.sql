-- What people expect of SQL, and PostgreSQL lacks.

CREATE OR REPLACE AGGREGATE bench.median(double precision) (
    SFUNC = array_append, STYPE = double precision[], FINALFUNC = bench.median
);
COMMENT ON AGGREGATE bench.median(double precision) IS 'The median of a group''s values.';

CREATE OR REPLACE FUNCTION bench.day(name text)
RETURNS date
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    word text := regexp_replace(lower(trim(name)), '^last\s+', '');
BEGIN
    FOR age IN 1..7 LOOP
        IF word IN (to_char(current_date - age, 'FMday'), to_char(current_date - age, 'dy')) THEN
            RETURN current_date - age;
        END IF;
    END LOOP;
    RETURN name::date;
EXCEPTION WHEN invalid_datetime_format OR datetime_field_overflow THEN
    RAISE invalid_datetime_format USING MESSAGE = format('%L names no day', name),
        HINT = 'write it as 2026-03-17, yesterday or tuesday';
END
$$;
COMMENT ON FUNCTION bench.day(text) IS 'The date of 2026-03-17, yesterday, or the last tuesday before today.';
