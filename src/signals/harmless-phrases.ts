/**
 * Phrases that hold a negation and are no complaint, and the phrases that tell when they are part of one. Each list is
 * regexes separated by commas. They are matched without case, accents or apostrophes. A change here needs no refit.
 *
 * The order in each list is English, Spanish, Portuguese, French, German, Italian, Dutch, Russian, Ukrainian, Polish,
 * Czech, the Scandinavian languages, Turkish, other languages, Chinese, Japanese and Korean.
 */

const ANY =
  '(?:(?:a|an|any|that|too|so|very|all that|much|much of an?|really|real|big|huge|major|serious|strong|particular|special|great|further|more|other|new|obvious|at all|in any|in a|even) )';
const NO = `(?:no|not|zero|never|without|(?:is|are|was|were|ai|have|has)n't(?: got)?|(?:won't|wouldn't|shouldn't) be|(?:don't|do not|can't|cannot|didn't) (?:have|see|find|spot|notice|think of)) ${ANY}*`;
const DONT = "(?:don't|do not|doesn't|does not|won't|wouldn't|didn't) (?:really |much |even |particularly )?";
const NO_ES =
  '(?:no(?: hay| tengo| tenemos| veo| es| hubo| corre| tiene| pongo)?(?: ningun[ao]?| una?| mucha| mayor| mas)?|sin(?: ninguna?)?|ninguna?|cero)';
const NO_PT =
  '(?:nao (?:ha|tem|tenho|temos|vejo|e|teve|precisa(?: ter| de)?)(?: nenhuma?| uma?| muita| mais)?|sem(?: nenhuma?| mais)?|nenhuma?)';
const NO_FR = "(?:(?:n'(?:y a|ai|est) |ne vois )?(?:pas (?:de |d'|une? )|aucune? )|sans )";
const NO_DE = '(?:(?:gar |uberhaupt )?kein(?:e|en|erlei)?(?: weiteren| gro(?:ß|ss)e[sn]?| besondere)?|ohne|null)';
const NO_IT = "(?:non (?:c'e|ci sono|ho|vedo|e)(?: nessuna?| alcuna?| un)? |nessun[a']? ?|senza |niente |no )";
const NO_ZH = '(?<!有)(?:没|沒|无|無|不是(?=什|啥|大))有?(?:什么|什麼|啥|任何|其他|别的|特别的?)?大?的?';
const NO_JA =
  '(?:は|も|とか)?(?:特に|全く|全然)?(?:ない|無い|なし|無し|なさそう|なかった|なく|ありません|ございません)';
const NO_KO = '(?:[은는이가도] ?| )?(?:전혀 |딱히 )?없[가-힣]*';
/** "No issues are listed" is about the program's own data. */
const NOT_A_SUBJECT = '(?! (?:is|are|was|were|gets?|got|show[a-z]*|appear[a-z]*|load[a-z]*|listed|created|saved)\\b)';
const FAULTS =
  '(?:errors?|warnings?|crash(?:es|ing)?|fail(?:s|ing|ures?)?|bugs?|regressions?|exceptions?|leaks?|timeouts?|hang(?:s|ing)?|freez(?:es|ing)|flicker(?:s|ing)?|broken|throw(?:s|ing)?|conflicts?)';

/** Harmless wherever they stand in a clause. */
export const HARMLESS_PHRASES = {
  reassurance: `${NO}(?:prob(?:lems?|lemo|s)?|worr(?:y|ies)|biggie|big (?:of a )?deal|sweat|stress|dramas?|trouble|bother|harm(?: done)?|hard feelings|offen[cs]e(?: taken)?|apolog(?:y|ies)(?: needed| necessary)?|panic|fuss|the end of the world)${NOT_A_SUBJECT},
    ${NO}(?:issues?|objections?|concerns?|complaints?|qualms|blockers?|doubts?|arguments? (?:here|there|from me)|reason not to)${NOT_A_SUBJECT},
    (?:${DONT}|not to |nothing to |no (?:need|reason) to |(?:don't|do not) (?:need|have) to |needn't )(?:you )?(?:worry|apologi[sz]e|be sorry|say sorry|sweat it|stress|fret|panic|feel bad|mention it|beat yourself up),
    (?:not|isn't|wasn't) your (?:fault|mistake|doing), (?:you )?(?:did nothing|didn't do anything) wrong,
    (?:you )?couldn't have known,
    (?:nothing|(?:don't|can't) (?:see|find) anything) (?:wrong|against|to (?:add|object to|complain about|change|fix)),
    ${DONT}(?:object|disagree|say no), (?:can't|couldn't) (?:agree more|argue|disagree),
    not (?:opposed|against (?:it|that)|worried|concerned),
    no (?:further |more |other )?(?:changes?|edits?|action|fixes) (?:are |is )?(?:needed|required|necessary),
    (?:can't|cannot) wait to, ${DONT}(?:have|need) to be (?:perfect|fancy|pretty),
    (?:no need|(?:don't|do not) (?:need|have)) to (?:ask(?: me)?|wait for me|check with me|thank me)$,
    ${NO_ES} (?:problemas?|objeci(?:on|ones)|quejas?|inconvenientes?|pegas?|drama|lio|bronca|dudas?),
    no (?:te|se) (?:preocupes?|apures?|disculpes?|agobies?),
    no (?:es|fue) (?:tu culpa|culpa tuya|grave|para tanto), nada (?:que (?:objetar|anadir|agregar)|en contra),
    no me opongo, no hay de que,
    ${NO_PT} (?:problemas?|objec(?:ao|oes)|queixas?|reclamac(?:ao|oes)|crise|estresse|stress|galho|duvidas?),
    nao (?:se |te )?(?:preocup(?:e|a|es)|esquenta),
    nao faz mal, nao (?:e|foi) (?:sua culpa|culpa sua|grave),
    (?:nao tenho )?nada (?:contra|a (?:opor|acrescentar|reclamar)),
    nao precisa (?:se preocupar|pedir desculpas?|se desculpar),
    ${NO_FR}(?:soucis?|problemes?|pb|objections?|inquietudes?|stress|panique|inconvenients?|remarques?),
    (?:n'est )?pas (?:bien |tres |si )?(?:grave|(?:de )?ta faute),
    (?:ne )?(?:t'inquiete|vous inquietez|t'en fais|vous en faites|t'excuse)(?: pas)?,
    (?:n'ai )?rien (?:a (?:redire|signaler|ajouter)|contre), (?:ne )?me (?:derange|gene) pas,
    ${NO_DE} (?:probleme?|sorgen?|stress|ding|thema|einwande?|bedenken|beschwerden|ursache|drama|panik|anmerkungen),
    nicht (?:so |weiter )?(?:schlimm|tragisch|deine schuld|dein fehler),
    (?:spricht )?nichts (?:dagegen|einzuwenden|auszusetzen|zu meckern|hinzuzufugen|zu danken),
    ${NO_IT}(?:problem[ai]|obiezion[ei]|lamentel[ae]|dubbi?o?), non (?:ti |si )?preoccup(?:are|arti|i),
    non e (?:colpa tua|grave), (?:non ho )?(?:niente|nulla) (?:in contrario|da (?:ridire|obiettare|aggiungere|dire)),
    geen (?:enkel )?(?:proble(?:em|men)|zorgen|bezwa(?:ar|ren)|punt|stress|klachten|paniek|opmerkingen),
    niet (?:zo )?(?:erg(?! [a-z])|jouw schuld), ni(?:ets|ks) (?:op tegen|op aan te merken|aan de hand),
    (?:нет|без|никаких|не вижу) (?:никаких )?(?:проблем|возражений|претензий|вопросов|замечаний),
    (?:проблем|возражений|претензий|вопросов|замечаний) (?:больше |у меня )?нет,
    не (?:проблема|вопрос|беда|страшно|переживай(?:те)?|волнуй(?:ся|тесь)|беспокой(?:ся|тесь)|парься|возражаю|против|твоя вина|извиняйся),
    ничего страшного, ничего не имею против,
    (?:немає|нема|жодних) (?:проблем|заперечень), нічого страшного, не (?:хвилюйся|переймайся|заперечую),
    (?:nie ma|nie mam|nie widze|bez|brak|zaden|zadnych) (?:zadnego |zadnych )?(?:problem(?:u|ow)?|sprawy|zastrzezen|uwag|obaw|stresu),
    nie (?:szkodzi|martw sie|przejmuj sie|twoja wina), nic nie szkodzi, (?:nie mam )?nic przeciwko,
    (?:zadny|neni) problem, nevadi,
    (?:inga|inget|ingen|intet|ikke noe|ikke noget) (?:problem(?:er)?|fara|invandningar),
    ei (?:hataa|haittaa|ongelmaa),
    (?:sorun|problem|sikinti|dert|onemli|muhim|itiraz(?:im)?|sikayet(?:im)?|sakinca(?:si)?|onemi|zarari|ziyani) (?:yok|degil),
    (?:merak|dert|endise) etme(?:yin)?,
    khong (?:sao|(?:co )?van de)(?: gi| dau)?, (?:tidak|nggak|gak|ga) (?:apa[- ]apa|(?:ada )?masalah),
    koi (?:baat|dikkat|problem) nahin?, कोई (?:बात|समस्या|दिक्कत) नहीं,
    لا (?:مشكلة|بأس|مانع|تقلق), אין בעיה, ไม่(?:เป็นไร|มีปัญหา), κανενα προβλημα, δεν πειραζει,
    (?:nu e )?nicio problema, nu-i nimic, nema problema, cap problema, no passa res, no et preocupis, nic se nedeje,
    (?:semmi|nem) (?:gond|baj),
    ${NO_ZH}(?:问题(?!所在)|問題|意见|意見|异议|異議|毛病), (?:[没沒](?:关系|關係|事儿?))+, 不(?:要紧|要緊|碍事|介意|反对|反對|客气|怪你|是你的(?:错|錯|问题|問題)),
    (?:不用|不必|不要|别|別|无需)太?(?:担心|擔心|道歉|在意|客气|紧张), 问题不大,
    (?:問題|異論|異議|異存|文句|不満|心配|支障|差し支え|懸念|指摘)${NO_JA}, (?:気に|心配)(?:しないで|しなくて(?:いい|大丈夫)|せず|なさらず)(?:ください)?, お気になさらず,
    心配(?:いりません|いらない|無用), 謝らなくて(?:いい|大丈夫), (?:構|かま)(?:いません|わない),
    (?:문제|이의|불만|이견)${NO_KO}, 걱정 ?(?:하지 )?(?:마|말)[가-힣]*, 신경 ?쓰지 ?(?:마|말)[가-힣]*`,
  praise: `(?:not|isn't|ain't|(?:doesn't|does not) (?:look|sound|seem)) (?:too |so |half |that |at all |a )?(?:bad|shabby),
    (?:can't|cannot|couldn't) (?:really )?(?:complain(?! to)|fault it|be (?:better|happier)|(?:ask|have asked) for (?:more|better)|have done it better),
    never better,
    no (?:esta|quedo|ha quedado) (?:nada )?mal, nada mal, no me (?:quejo|puedo quejar), no puedo quejarme,
    nao (?:esta|ficou|ta) (?:nada )?(?:mal|mau|ruim), nada mau, nao posso reclamar,
    (?:n'est )?pas (?:si |trop )?(?:mal(?! de | d'[aeio])|mauvais), nicht (?:schlecht|ubel|meckern|klagen),
    (?:niente|non c'e|non e|mica|non) male, non (?:mi lamento|mi posso lamentare|posso lamentarmi),
    niet (?:slecht|verkeerd|gek|klagen), не ?(?:плохо|дурно|погано), не жалуюсь, nie ?zle,
    nie (?:narzekam|moge narzekac), (?:fena|kotu) degil, inte (?:illa|daligt),
    (?:还|還)?不(?:赖|賴), (?:没|沒)得(?:说|說|挑), 悪く${NO_JA}, 申し分${NO_JA}, 나쁘지 ?않[가-힣]*`,
  noHurry: `${NO}(?:rush|hurry|pressure|urgency|urgent|time[- ](?:critical|sensitive)), nothing urgent,
    (?:no need to|(?:don't|do not) (?:need|have) to) (?:rush|hurry),
    ${NO_ES} (?:prisas?|apuro|urgente|urgencia|presion), no urge, ${NO_PT} (?:pressa|urgente|urgencia),
    ${NO_FR}(?:urgence|pression), rien (?:ne presse|d'urgent), (?:n'est |ne suis )?pas (?:urgent|pressee?),
    ne presse pas,
    ${NO_DE} (?:eile|hektik|druck), eilt nicht, nicht (?:so )?(?:dringend|eilig), ${NO_IT}(?:fretta|urgenza|urgente),
    geen haast, niet (?:dringend|urgent),
    не (?:к спеху|срочно|горит|спеши|торопись|терміново|поспішай), без спешки, спешки нет, (?:nie ma|bez) pospiechu,
    nie (?:spiesz sie|pali sie|jest pilne), nic pilnego, ingen (?:bradska|hast),
    acele(?:si|m|ye gerek)? (?:yok|degil), acele etme, acil degil, 不(?:用|必|要|太)?(?:着急|著急|急), (?:别|別)着?急(?![着著]),
    急ぎ(?:では|じゃ|でも)?${NO_JA}, 急(?:ぎません|がない|がなくて(?:も)?(?:いい|大丈夫)|いで(?:い)?(?:ない|ません)),
    급하지 ?않[가-힣]*, 급한 ?(?:건|거|게) ?아니[가-힣]*, (?:급할 ?(?:것|거)|서두를 ?필요)${NO_KO}`,
  noPreference: `${NO}(?:preferences?|opinions?|strong (?:feelings?|views?)|fussed|fussy|picky|bothered)${NOT_A_SUBJECT},
    ${DONT}mind, (?:no|${DONT}make (?:a|any|much)) difference to me,
    ${DONT}(?:matter|care) (?:to me|which(?: one)?|either way),
    ${NO_ES} preferencias?, me da (?:igual|lo mismo), ${NO_PT} preferencias?, tanto faz, nao me importo,
    ${NO_FR}(?:preferences?|avis), ${NO_DE} (?:praferenz|vorliebe|meinung),
    (?:ist )?mir (?:ist (?:es|das) )?(?:egal|gleich),
    ${NO_IT}preferenz[ae], geen voorkeur, без разницы, нет предпочтений, предпочтений нет, мне вс[её] равно,
    nie mam (?:zdania|preferencji), bez roznicy, fark etmez, tercihim yok,
    无所谓, 無所謂, ${NO_ZH}偏好, (?:こだわり|希望|好み)${NO_JA}, こだわ(?:りません|らない), 상관${NO_KO}`,
  faultIsGone: `no (?:more|longer|further) (?:[a-z]+ )?${FAULTS},
    (?:${NO}|${DONT}(?:get |show )?${ANY}*|nothing (?:is )?)(?:[a-z]+ )?${FAULTS}(?: [a-z]+)? (?:any ?more|any longer|this time|now|left|so far),
    nothing (?:broke|is broken),
    ya no (?:hay|da|sale|salen|aparecen?|veo|tengo) (?:mas |ningun |el )?(?:error(?:es)?|fallos?),
    ya no (?:falla|se cuelga|se cae), (?:ahora sin errores|sin errores ahora),
    (?:nao (?:ha|tem|da|aparece) mais|sem mais|ja nao (?:ha|da|tem)|agora sem) (?:nenhum |o )?erros?,
    sem erros? agora, nao (?:trava|falha|quebra) mais,
    (?:n'(?:y a|ai) )?plus (?:aucune |d')erreurs?, ne plante plus,
    keine?n? (?:fehler|fehlermeldung(?:en)?|absturze?|warnung(?:en)?) mehr, (?:jetzt|diesmal) keine fehler,
    sturzt nicht mehr ab,
    (?:non (?:ci sono|da|c'e) piu|niente piu|nessun altro) error[ei], nessun errore (?:ora|adesso),
    geen (?:fouten|foutmelding(?:en)?|errors?) meer,
    ошиб(?:ок|ки) (?:больше|теперь) нет, (?:больше|теперь) (?:нет ошибок|ошибок нет|без ошибок|не падает),
    (?:nie ma juz|juz nie ma|juz bez) bled(?:ow|u), artik hata (?:yok|vermiyor),
    (?:不再|(?:现在|現在|已经|这次)(?:不|没有?|沒有?))(?:报错|報錯|错误|錯誤|崩溃)了?, (?:不|没有?|沒有?)再?(?:报错|報錯|错误|錯誤|崩溃)了,
    (?:エラー|警告)[はがも]?(?:出|で)?なくな(?:りました|った), もう(?:エラー|警告)[はがも]?(?:出|あり)?(?:ません|ない|ていません),
    (?:エラー|警告)[はがも]もう(?:出|あり)?(?:ません|ない),
    (?:이제|더 이상) (?:오류|에러)(?:${NO_KO}|[가는]? 안 ?[나납][가-힣]*)`,
} as const;

export type HarmlessKind = keyof typeof HARMLESS_PHRASES;

/** These drop a subject. They give up on the agent if the user then takes over. */
export const DISMISSALS = `never ?mind, nvm, forget (?:about )?(?:it|that), ${DONT}bother, olvidalo, dejalo,
  no importa, da igual, deixa (?:pra|para) la, esquece, nao importa,
  laisse tomber, peu importe, oublie, egal, vergiss es, lass (?:es|gut sein), lascia (?:stare|perdere), non importa,
  laat maar, не ?важно, забей, забудь, проехали, nie ?wazne, bos ?ver,
  算了, 不用了, もういい, 됐어요?`;

/** Harmless only as a whole clause: compare "no idea" with "no idea why you did that". */
export const HARMLESS_CLAUSES = `never ?mind, nvm,
  ${NO}(?:idea|clue|sure|need|matter|notes|questions|reservations|important), ^not (?:necessary|needed),
  no (?:further|other) changes, not (?:right now|now|for now|at the moment|today),
  ${DONT}(?:know|care|matter|remember), dunno, idk, why not,
  (?:no idea|not sure|${DONT}know) which(?: one)?(?: is (?:better|best))?, makes no (?:difference|odds) either way,
  nothing (?:else|more|further|major|serious)(?: needed| to do)?, no thanks?(?: you)?,
  (?:don't|do not) need anything(?: else| more)?,
  (?:no tengo )?(?:ni )?idea, no (?:lo )?se, no estoy segur[oa], no pasa nada,
  no (?:hace falta|es necesario|me importa), nada mas, por que no, no gracias,
  (?:nao (?:faco|tenho)|sem) (?:a menor )?ideia, nao sei, sei la, nao (?:precisa|foi nada|tenho certeza), nada mais,
  mais nada, por que nao,
  aucune idee, (?:ne |n'en )?sais (?:pas|rien), pas (?:besoin|la peine), (?:ca )?(?:ne )?fait rien,
  (?:n'est )?rien d'autre, rien de plus, pourquoi pas, non merci,
  keine? (?:ahnung|idee|plan|bedarf), wei(?:ß|ss) (?:ich |es )?nicht, macht (?:doch )?nichts, macht nix, nicht notig,
  (?:sonst|weiter) nichts, nichts (?:weiter|mehr), warum nicht, spielt keine rolle, nein danke,
  non (?:lo )?(?:so|saprei|serve), non ne ho idea, nessuna idea, (?:non )?fa (?:niente|nulla), nient'altro, perche no,
  no grazie,
  geen (?:flauw )?idee, weet (?:ik |het )?niet, maakt (?:me |mij )?(?:niet|niks) uit, geeft (?:niet|niks), hoeft niet,
  niet nodig, verder ni(?:ets|ks), waarom niet, nee (?:dank je|bedankt),
  не знаю, без понятия, понятия не имею, не (?:принципиально|нужно|стоит), больше ничего(?: не нужно| не надо)?,
  ничего больше, почему бы и нет, нет спасибо,
  nie (?:wiem|mam pojecia|trzeba|ma znaczenia), nic sie nie stalo, nic wiecej, czemu nie, (?:bir |hicbir )?fikrim yok,
  bilmiyorum, gerek yok, baska bir sey yok, neden olmasin,
  不(?:知道|清楚|确定), (?:没|沒)有?(?:别的|別的|其他的?)?(?:事|问题)?了, (?:わ|分)か(?:りません|らない), (?:他に|ほかに|特に)${NO_JA}, (?:잘 )?모르겠[가-힣]*,
  (?:더|다른 건|더 이상) ?없[가-힣]*`;

/** A clause like these is harmless alone or beside good news, but often leads into what does not work. */
export const NO_FAULT_CLAUSES = `${NO}${FAULTS}(?: or [a-z]+)?(?: (?:in|on|from) (?:the |my )?[a-z]+)?,
  ${NO_ES} (?:error(?:es)?|fallos?), ${NO_PT} erros?, ${NO_FR}erreurs?, ${NO_DE} fehler(?:meldung(?:en)?)?,
  ${NO_IT}error[ei], geen (?:fouten|foutmelding(?:en)?), (?:нет|без) ошибок, ошибок нет, (?:nie ma|bez|brak) bledow,
  hata yok, ${NO_ZH}(?:报错|報錯|错误|錯誤), エラー${NO_JA}, (?:오류|에러)${NO_KO}`;

/** Words that can stand around a phrase without adding to the clause. */
export const FILLER_WORDS = `oh, ah, ok(?:ay)?, well, so, and, actually, honestly, really, sorry, tbh, then, though,
  yet, either, i, i'm, i've, we, have, got, am, it, it's, that, that's, this, there, there's, is, at all, here, about,
  with, for (?:now|today|me), from (?:me|my (?:side|end)), on my (?:side|end), to (?:me|be honest), right now, today, that i can see,
  thanks, thank you, please,
  pues, bueno, la verdad, yo, por (?:ahora|hoy|mi parte), gracias, eu, por (?:enquanto|hoje), obrigad[oa], je, j',
  c'est, ce, ca, franchement, du tout, pour (?:l'instant|le moment|aujourd'hui), merci,
  ach, ich, das, es, ist, habe?, ehrlich gesagt, erstmal, fur heute, danke, io, per (?:ora|oggi), grazie, ik, het,
  dat, heb, hoor, я, да, ну, это, пока, честно, спасибо, to, ja, na razie, dzieki, simdilik,
  我, 也, 那, 这个, 暂时, 目前, 了, 啊, 吧, 呢, 的, 谢谢, です, ね, よ, 今は, 正直, ちょっと, 저도`;

export const BARE_NO = `no+, nope, nah, nao, non, nein, nee, no?e, нет, не, ні, nie, nej, nei, hayir, yok, 不, 没有, 沒有,
  いいえ, いえ(?:いえ)?, いや, ううん, 아니[요오]?, 아뇨`;

/** After a bare "no", a whole clause like these shows that it answered a question such as "Anything else?". */
export const CONTENTED_CLAUSES = `(?:it|that|this|everything|all|we|i|you)(?:'s|'re|'m| is| are| am| looks| sounds| seems| was)? (?:all |just |totally )?(?:fine|good|ok(?:ay)?|alright|all right|great|perfect|set|done|happy|enough)(?: as (?:it )?is)?,
  that(?:'s| is|'ll be| will be| was) (?:all|it|everything),
  (?:looks|sounds) (?:good|fine|great), you(?:'re| are| were) right, think we(?:'re| are) (?:done|good), lgtm, thanks,
  thank you, go (?:ahead|on|for it), carry on, proceed,
  (?:asi |todo )?esta bien(?: asi)?, todo bien, eso es todo, gracias, adelante,
  (?:esta|ta|tudo) (?:bom|bem|otimo|certo)(?: assim)?, (?:e )?so isso, obrigad[oa],
  c'est (?:bon|tout|parfait|tres bien), (?:ca|tout) va(?: bien)?, merci, vas[- ]y,
  alles (?:gut|bestens|ok), passt(?: so| schon)?, das (?:war's|ist alles|reicht), danke, va bene(?: cosi)?,
  tutto (?:bene|ok|a posto), e tutto, grazie, (?:is )?(?:goed|prima)(?: zo)?, dat (?:is|was) (?:alles|het), bedankt,
  вс[её] (?:хорошо|нормально|отлично|в порядке|ок), (?:это|на этом) вс[её], спасибо,
  wszystko (?:ok|dobrze|w porzadku), to wszystko, dziek(?:i|uje), tesekkurler, bu kadar,
  (?:这样|這樣)?就?(?:可以|很好|挺好|行)了?, 就(?:这些|这样), 谢谢, (?:それで|これで)?(?:大丈夫|結構|十分|以上), ありがとう(?:ございます)?, 괜찮[가-힣]*, 감사합니다`;

/** The start of a clause such as "no qualms", which is harmless if the next clause only tells the agent to go on. */
export const NO_SOMETHING = `(?:i )?(?:(?:have )?no (?:idea|clue)|don't know|(?:am |'m )?not sure), no(?= [a-z]),
  nothing, none, sin, ninguna?, nada, sem, nenhuma?, pas de, pas d', aucune?, rien, kein(?:e|en)?, nichts, nessuna?,
  niente, geen, никаких, без, brak, bez`;

export const GO_AHEADS = `please (?:go ahead|continue|proceed), (?:just )?(?:pick|choose) (?:one|any|something),
  go (?:ahead|on|for it), carry on, keep going, continue, proceed, move on, ship it, merge(?: it)?, commit(?: it)?,
  (?:you|your) (?:choose|decide|pick|call|choice), up to you, (?:pick |choose |take |use )?(?:whichever|either),
  adelante, sigue, continua, continuar, pode (?:seguir|continuar), segue, vas[- ]y, on continue, (?:mach )?weiter,
  vai avanti, procedi, ga (?:verder|door|je gang), продолжай, kontynuuj`;

/** These mean "go on" here. The classifier knows them as "still", from "sigue fallando". */
export const GO_ON_OR_STILL =
  '(?:sigue|continua)(?= (?:con|com|adelante|pure|cosi|asi|assim|por favor|de onde|donde)(?! (?:el |o |la |a |lo )?(?:mism|mesm|stess|erro|fall|problem))|$)';

export const TAKING_OVER = `(?:i'll|i will|i'm going to|i'm gonna|let me|i'd rather)(?: just)? (?:do|fix|write|handle|finish|sort) (?:[a-z]+ )?(?:[a-z]+ )?(?:myself|by hand|on my own),
  lo (?:hago|hare|arreglo) yo, yo mism[oa] lo, eu mesm[oa] (?:faco|resolvo|arrumo), faco (?:eu|sozinh[oa]),
  (?:faire|fais|ferai|occupe) moi[- ]meme, mach(?:e|'s)? (?:ich )?(?:es |das )?(?:lieber |halt |eben )?selb(?:st|er),
  faccio (?:io|da sol[oa]), doe (?:ik )?het (?:wel )?zelf, сама? (?:сделаю|исправлю|починю), сделаю сама?,
  sama? (?:to )?zrobie, zrobie (?:to )?sama?, kendim yapar[a-z]*,
  自己(?:来|來|改|做|写|弄), 自分で(?:やり|やる|直し|直す), (?:제가|내가|직접) (?:할게|하겠|고칠)[가-힣]*`;

/** Signs of a complaint that the vocabulary lacks, most of them in languages that the classifier is not fitted on. */
export const COMPLAINT_PHRASES = `just (?:make it work|fix it|get it working),
  you (?:clearly|obviously|can't|cannot|have no|don't (?:know|care|understand|listen)), your (?:own )?(?:mess|bug),
  no tienes (?:ni )?idea, voce nao, tu n'as, (?:warum|wieso|was) du, non hai,
  hai (?:cancellato|rotto|dimenticato|sbagliato|tolto), sbagliat[oa], ancora (?:non|rott[oa]), non funziona, je hebt,
  verkeerde?, nog steeds, werkt niet, ты (?:не|удалил|сломал), nadal, wciaz, znowu, nie dziala,
  (?:usunales|zepsules|zapomniales|zmieniles), zly plik,
  hala, yanlis, calismiyor, 아직도, 여전히, 잘못[가-힣]*, 안 ?(?:돼|됩|되)[가-힣]*`;

/** The vocabulary takes these for signs of a complaint, which they seldom are beside a harmless phrase. */
export const MILD_PHRASES = `i (?:already|thought|mean|was thinking|never)(?! (?:said|told|asked|you|wanted)),
  (?<!why )did you, you were right, you've done, dude, bro, literally, go back to (?:work|what), tu as raison,
  du hast recht, dachte, だから, [こそ]のまま`;

/** The user takes the blame, or found the answer. */
export const OWN_MISTAKES = `my (?:own )?(?:mistake|bad|fault|typo), (?:that|it) was (?:me|my),
  i (?:was (?:looking|using|on|in|running)|had the wrong|misread|forgot|thought|found|figured|already (?:have|fixed|found|did)),
  (?:mi|minha|ma) (?:culpa|faute), culpa (?:mia|minha), mein fehler, colpa mia, моя (?:вина|ошибка), 我的错, 我看错`;

/** What follows these only names the subject of the phrase, as in "don't worry about the warnings". */
export const SUBJECT_PREPOSITIONS = `about, with, on, por, con, com, sobre, pour, avec, wegen, mit, um, per, met,
  over, насчет, за, из-за`;

/** Those that are also other words, such as "mais" and "ma", count only at the start of a clause. */
export const CONTRASTS = `but, however, although, (?:[^ ]+ ){4}though,
  except, apart from, other than, pero, aunque, salvo, porem, so que, sauf,
  par contre, aber, allerdings, au(?:ß|ss)er, но, однако, але, fakat, ancak,
  ^(?:mas|mais|ma|maar|ale|men|ama|でも|ただ|就是|只是),
  但, 可是, 不过, 不過, けど, (?:です|ます|ません|ない|した)が, のに, 지만, 는데, 근데`;
