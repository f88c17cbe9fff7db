from tests.support.model import GROUNDED, says


def test_personal_data_cards_and_credentials_do_not_reach_the_model_by_default(shop, model):
    values = [
        "ann@example.com",
        "+1 415 555 0132",
        "4111 1111 1111 1111",
        "AKIA" + "Q7ZP2M4XW9RT5B3K",
        "hunter" + "22x",
    ]
    shop.agent()
    model.script(says(f"{GROUNDED} Call +44 20 7946 0958."))
    run = shop.run(incident=shop.alert(note=f"{' and '.join(values[:-1])} password={values[-1]}"))
    assert not [value for value in values if value in model.everything_sent]
    assert "<EMAIL_1>" in model.everything_sent and run.answer.endswith("Call <PHONE_2>.")
